"""Questions with JSON answers, put to an OpenAI-compatible chat endpoint that the user named."""

from scribe_live.files.cache import digest
from scribe_live.llm.chat import Chat
from scribe_live.llm.refusals import KEY_VARIABLE
from scribe_live.llm.task import Answer, Question, Task
from scribe_live.llm.transport import Endpoint

__all__ = ["KEY_VARIABLE", "Answer", "Chat", "Endpoint", "Question", "Task", "digest"]
