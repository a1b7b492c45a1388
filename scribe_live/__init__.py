"""Text in, diagnosis out: the SCRIBE error vector, critical errors and the cost of correction."""

from scribe_live.advice import Advice, advise
from scribe_live.comparison import Comparison, compare, score, warm_up
from scribe_live.cost import CostModel
from scribe_live.errors import ScribeError
from scribe_live.evaluation import evaluate
from scribe_live.files import read_script, read_text
from scribe_live.live.marks import Changes, Mark
from scribe_live.live.scorer import LiveScorer
from scribe_live.live.speech import Timing
from scribe_live.result import CriticalError, Score
from scribe_live.sets import Layout, Row, read_set
from scribe_live.tokenizer import tokenize
from scribe_live.tokens import CATEGORIES, Category, Token
from scribe_live.totals import Evaluation
from scribe_live.vocabulary import Domain, Vocabulary, bundled_domains, load_domain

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
