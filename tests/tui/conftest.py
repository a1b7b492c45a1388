import pytest


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `scribe-live` in a folder with the given files. Gives the exit code, output and notices."""
    from tui.cli import main

    def run(line, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text, "utf-8")
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", ["scribe-live", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run
