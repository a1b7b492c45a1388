"""Text in, diagnosis out: the SCRIBE error vector, critical errors and the cost of correction.

The reference is the correct text (`said` in the code), and the hypothesis is what a recogniser wrote
(`heard`). Each folder imports only those above it:

    files/       reads users' documents and tables, and writes files safely
    language/    the table of what differs by language; normalisation, negations and sentence ends
    llm/         a client for an OpenAI-compatible chat endpoint
    scripts/     romanisation and loanwords
    numbers/     number words to values and figures
    tokenizer/   text to words, punctuation, numerals and entities
    alignment/   aligns a hypothesis with its reference
    scoring/     error rates, critical errors and the cost of correction
    live/        scores the reading of a script while it goes on
    meaning/     judges whether the meaning was kept, by rules or by an LLM
    evaluation/  scores a set of rows
    report/      an evaluation as JSON, HTML or CSV

`data/<code>/` holds each language's rules and word lists.
"""

from scribe_live import telemetry
from scribe_live.errors import ScribeError
from scribe_live.evaluation.measure import evaluate
from scribe_live.evaluation.sets import Layout, Row, read_set
from scribe_live.evaluation.summary import Evaluation
from scribe_live.files.text import read_script, read_text
from scribe_live.live.marks import Changes, Mark
from scribe_live.live.scorer import LiveScorer
from scribe_live.live.timing import Timing
from scribe_live.scoring.advice import Advice, advise
from scribe_live.scoring.comparison import Comparison, compare, score, warm_up
from scribe_live.scoring.cost import CostModel
from scribe_live.scoring.critical import CriticalError
from scribe_live.scoring.result import Score
from scribe_live.tokenizer.domains import Domain, Vocabulary, bundled_domains, load_domain
from scribe_live.tokenizer.tokenizer import tokenize
from scribe_live.tokenizer.tokens import CATEGORIES, Category, Token

telemetry.switch_off()

__all__ = [
    "CATEGORIES",
    "Advice",
    "Category",
    "Changes",
    "Comparison",
    "CostModel",
    "CriticalError",
    "Domain",
    "Evaluation",
    "Layout",
    "LiveScorer",
    "Mark",
    "Row",
    "Score",
    "ScribeError",
    "Timing",
    "Token",
    "Vocabulary",
    "advise",
    "bundled_domains",
    "compare",
    "evaluate",
    "load_domain",
    "read_script",
    "read_set",
    "read_text",
    "score",
    "tokenize",
    "warm_up",
]
