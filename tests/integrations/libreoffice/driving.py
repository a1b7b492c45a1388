"""The two parties at one document: its user, and a dictation made of scripted words."""

import json
import time
from dataclasses import replace

import msgspec
import regex

from dictation.formatting import Formatter
from dictation.formatting.conventions import conventions_for
from dictation.protocol.events import Edit, Final, TimedWord
from models.recogniser import Word, to_samples
from server.libreoffice.fonts import languages_for
from server.libreoffice.messages import Begin, Echo, End, Reply, State, line
from server.libreoffice.undo_steps import UndoSteps
from tui.libreoffice import begin


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


class User:
    """Its methods are the functions of user_actions.py."""

    def __init__(self, helper, profile):
        self._helper, self.profile = helper, profile

    def __getattr__(self, name):
        def call(*arguments, **keywords):
            print(json.dumps([name, arguments, keywords]), file=self._helper.stdin, flush=True)
            return json.loads(self._helper.stdout.readline())

        return call

    def leave(self):
        self._helper.stdin.close()  # At which it quits the office.

    def undo(self):
        self.command("Undo")
        return self.text()


class Dictation:
    """Words go through the real formatter, so the edits are those that a server would send."""

    def __init__(self, connection, language="en", mode="transcribe", **options):
        self._connection, self._replies = connection, connection.makefile("rb", buffering=0)
        self._steps, self._clock, self.reported = UndoSteps(), 0.0, []
        # The tests give each mark and capital themselves, so pauses add none.
        self._formatter = Formatter(replace(conventions_for(language, "", mode), sentences=None))
        self.greeting, self.notices = begin(connection, Begin(**options)), []
        self.send(languages_for(language, mode))
        self.show(on=True)

    @property
    def text(self):
        return self._steps.text

    def send(self, message):
        self._connection.sendall(line(message))

    def show(self, on):
        self.send(State("Dictating", "a draft", "success", on, self._steps.take))

    def pause(self):
        self._steps.pause(self._clock)
        self.show(on=False)

    def deliver(self, event, wait=True):
        for message in self._steps.messages_for(event):
            self.send(message)
        if wait:
            self.settle()

    def say(self, text, after=1.0, wait=True):
        """Each word is a `final` of its own."""
        self._clock += after
        for word in regex.findall(r" ?\S+", text):
            start, self._clock = self._clock, self._clock + 0.3 * word[-1].isalnum()
            offset = len(self.text) + len(word) - len(word.lstrip())
            self.deliver(Final(word, (TimedWord(word.strip(), start, self._clock, 1, offset),)), wait=False)
            for change in self._formatter.add([Word(word, to_samples(start), to_samples(self._clock))]):
                self.deliver(Edit(change.start, change.end, change.text, change.cause), wait=False)
        if wait:
            self.settle()

    def go_on(self, text):
        self.say(text, after=0)

    def correct(self, old, new):
        start = self.text.index(old)
        self.deliver(Edit(start, start + len(old), new, "operator"))

    def reply(self):
        """These scripts have no record, so the user's corrections are only noted."""
        reply = msgspec.json.decode(self._replies.readline(), type=Reply)
        if reply.type != "corrected":
            return reply
        self.reported = [(self.text[start:end], text) for start, end, text in reply.changes]
        return self.reply()

    def settle(self):
        self.send(Echo())
        self._until("echo")

    def end(self):
        self.send(End(at_once=True))
        self._until("ended")

    def _until(self, kind):
        while (reply := self.reply()).type != kind:
            assert reply.type != "failed", reply.message
            self.notices.append(reply.message)
