"""Write the sets and their summary, without harming files that curation did not make."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import msgspec

from models.curation.manifest import Clip
from scribe_live.errors import ScribeError
from scribe_live.files.atomic import replacing

SETS = ("train", "test", "rejected")
SUMMARY = "curation.json"


class Part(msgspec.Struct, frozen=True):
    rows: int
    minutes: float
    speakers: int


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    version: int = 1
    train: Part
    test: Part
    rejected: dict[str, int]
    split_by: str
    seed: int


def check_folder(out: Path, manifest: Path | None) -> None:
    """A corpus often has a train.jsonl of its own. Only an earlier curation is ever replaced."""
    taken = [path for name in SETS if (path := out / f"{name}.jsonl").exists()]
    if manifest and manifest.exists() and any(map(manifest.samefile, taken)):
        raise ScribeError(f"{manifest} would be written over. Give another folder as --out.")
    if taken and not (out / SUMMARY).exists():
        raise ScribeError(f"{taken[0]} exists, and `curate` did not write it. Give another folder as --out.")
    if out.exists() and not out.is_dir():
        raise ScribeError(f"{out} is a file. Give a folder as --out.")


def _name_from(out: Path, clip: Clip) -> str:
    """The row's own path wherever a link can make it resolve, so that rows can still be matched by it."""
    name = Path(clip.audio_name)
    if not clip.audio or name.is_absolute():
        return clip.audio_name
    if name.parts and ".." not in name.parts:
        link, target = out / name.parts[0], clip.audio.parents[len(name.parts) - 1] / name.parts[0]
        try:
            if not target.exists():
                return clip.audio_name
            if not link.exists() and link.name not in (SUMMARY, *(f"{each}.jsonl" for each in SETS)):
                link.symlink_to(target.resolve(), target.is_dir())
            if link.samefile(target):
                return clip.audio_name
        except OSError:  # Windows, and memory sticks, may have no links.
            pass
    return str(clip.audio.resolve())


def _row(out: Path, clip: Clip) -> dict[str, object]:
    new: dict[str, object] = {"audio_filepath": _name_from(out, clip)} if clip.audio_name else {}
    if clip.rejection:
        new["reason"] = f"{clip.rejection.cause}: {clip.rejection.detail}"
    else:
        stated = clip.fields.get("duration")
        is_right = isinstance(stated, int | float) and abs(stated - clip.seconds) < 0.1
        new |= {"text": clip.text, "language": clip.language}
        new["duration"] = stated if is_right else round(clip.seconds, 3)
        if "speaker" not in clip.fields:
            new["speaker"] = clip.speaker or None
    replaced = {name: clip.fields[name] for name in new if clip.fields.get(name, new[name]) != new[name]}
    return {**clip.fields, **new, **{f"original_{name}": value for name, value in replaced.items()}}


def _part(clips: Sequence[Clip]) -> Part:
    minutes = round(sum(clip.seconds for clip in clips) / 60, 1)
    return Part(len(clips), minutes, len({clip.speaker for clip in clips if clip.speaker}))


def summarise(sets: dict[str, list[Clip]], split_by: str, seed: int) -> Summary:
    causes = Counter(clip.rejection.cause for clip in sets["rejected"] if clip.rejection)
    train, test = _part(sets["train"]), _part(sets["test"])
    return Summary(train=train, test=test, rejected=dict(causes.most_common()), split_by=split_by, seed=seed)


def write_sets(out: Path, sets: dict[str, list[Clip]], summary: Summary) -> None:
    """No file takes its name until all are whole: a full disk leaves the earlier sets as they were."""
    if not sets["train"] and (earlier := out / "train.jsonl").exists() and earlier.stat().st_size:
        causes = ", ".join(f"{count} {cause}" for cause, count in summary.rejected.items())
        raise ScribeError(
            f"No row is fit to train on ({causes}), so the sets in {out} are left as they were. "
            "To see each row's reason, give another folder as --out."
        )
    out.mkdir(parents=True, exist_ok=True)
    contents: dict[str, Iterable[object]] = {
        f"{name}.jsonl": map(partial(_row, out), clips) for name, clips in sets.items()
    }
    contents[SUMMARY] = [summary]  # Opened last, so it is renamed first: it marks the folder as ours.
    with ExitStack() as files:
        for name, rows in contents.items():
            file = files.enter_context(replacing(out / name))
            file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)
            file.flush()
