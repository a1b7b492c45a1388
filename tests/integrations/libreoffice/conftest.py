"""One headless LibreOffice with a scratch profile, for all these tests."""

import os
import secrets
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from scribe_live.errors import ScribeError
from server.libreoffice.launch import connect_to_office, environment, programs
from tests.integrations.libreoffice.driving import Dictation, User


def quit_in_mid_dictation(user):
    """It must not crash the office. This can be tried only once, and last."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UserInstallation", user.profile)
        with connect_to_office() as connection:
            connection.settimeout(60)
            Dictation(connection).say("Goodbye")
            user.leave()
            while connection.recv(4096):
                pass


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    try:
        program, python = programs()
    except ScribeError as error:
        pytest.skip(str(error))
    pipe, user_actions = secrets.token_hex(8), Path(__file__).with_name("user_actions.py")
    profile = tmp_path_factory.mktemp("profile").as_uri()
    settings = environment() | {"UserInstallation": profile}
    command = [program, "--headless", "--nodefault", f"--accept=pipe,name={pipe};urp;"]
    with (
        subprocess.Popen(command, env=settings, start_new_session=True) as running,
        subprocess.Popen(
            [python, user_actions, pipe],
            env=settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as helper,
    ):
        try:
            (user := User(helper, profile)).close_all()
            yield user
            quit_in_mid_dictation(user)
            assert running.wait(60) == 0
        finally:
            helper.kill()
            with suppress(ProcessLookupError):
                os.killpg(running.pid, signal.SIGKILL)


@pytest.fixture
def user(office, monkeypatch):
    monkeypatch.setenv("UserInstallation", office.profile)
    office.new()
    yield office
    office.close_all()
