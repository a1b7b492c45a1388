"""Word an error of the operating system, with its remedy."""

import errno

_REMEDIES = {
    errno.EACCES: "Check that you may read and write there, or choose another place.",
    errno.ENOSPC: "Make room on the disk, and try again.",
    errno.ENOENT: "Check the name, and that its disk is plugged in.",
}
_REMEDIES |= dict.fromkeys((errno.EPERM, errno.EROFS), _REMEDIES[errno.EACCES])
_REMEDIES[errno.EDQUOT] = _REMEDIES[errno.ENOSPC]


def explain(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}. {_REMEDIES.get(error.errno or 0, 'Mend that, and try again.')}"
