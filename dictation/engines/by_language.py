"""The engines of a server: which model serves each language, and when it is loaded."""

import copy
import threading
from collections.abc import Callable, Mapping

from dictation.engines.engine import Engine
from models.languages import code_of, language_of, model_named
from models.lineup import default_model, draft_models
from models.store.cache import canonical, find
from scribe_live.errors import ScribeError

_TRANSLATOR = "small"


class Engines:
    """One engine a language. The first is loaded at once, and the others when a client asks."""

    def __init__(
        self,
        language: str,
        model: str | None = None,
        others: Mapping[str, str] = {},
        load: Callable[[str, str | None], Engine] = Engine.load,
    ) -> None:
        self._load = load
        self._language = language
        self._others = others
        self._loaded = {language: load(language, model)}
        self._translators: dict[str, Engine] = {}
        self._loading = threading.Lock()

    def get(self, language: str | None) -> Engine:
        language = code_of(language) if language else self._language
        if language not in self._loaded:
            with self._loading:
                if language not in self._loaded:
                    self._loaded[language] = self._engine_for(language, self._prepared_for(language))
        return self._loaded[language]

    def translator(self, language: str) -> Engine:
        """A stock model, for a language whose own model cannot translate."""
        with self._loading:
            if language not in self._translators:
                if not _is_prepared(_TRANSLATOR, language):
                    raise ScribeError(
                        "This server has no model that translates. "
                        f"On its machine, run: scribe-live models --language {language} --model {_TRANSLATOR}"
                    )
                self._translators[language] = self._engine_for(language, _TRANSLATOR)
        return self._translators[language]

    def _engine_for(self, language: str, model: str) -> Engine:
        """Languages with the same models share them, or a client could fill the memory by naming many."""
        drafts = language_of(language).drafts
        for other in (*self._loaded.values(), *self._translators.values()):
            if (other.model, language_of(other.language).drafts) == (canonical(model), drafts):
                engine = copy.copy(other)
                engine.language = language
                return engine
        engine = self._load(language, model)
        engine.scheduler = self._loaded[self._language].scheduler  # They share the processor.
        return engine

    def _prepared_for(self, language: str) -> str:
        for name in (self._others.get(language), default_model(language)):
            if name and _is_prepared(name := model_named(name, language), language):
                return name
        raise ScribeError(
            f"This server has no model for {language!r}. "
            f"On its machine, run: scribe-live models --language {language}"
        )


def _is_prepared(model: str, language: str) -> bool:
    """A client never makes the server fetch a model."""
    return (found := find(model)) is not None and all(map(find, draft_models(found, language)))
