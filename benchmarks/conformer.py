"""What a second of Malayalam costs a Conformer-TDT, and whisper-small, as each measures it for itself.

Without Koyal's weights, give the untrained stand-in that tests/models/conformer/make_toy.py can write.
"""

import argparse

import psutil

from models.hardware import Share, usable_cores
from models.lineup import choose_model, load_recogniser
from models.store.cache import prepare


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="koyal")
    parser.add_argument("--threads", type=int, default=usable_cores())
    options, process = parser.parse_args(), psutil.Process()
    for model in (choose_model("ml", options.model), prepare("small")):
        before = process.memory_info().rss
        recogniser = load_recogniser(model, Share(1, options.threads))
        cost, megabytes = recogniser.cost("ml"), (process.memory_info().rss - before) / 2**20
        print(
            f"{model.name}: {cost.fixed:.2f} s a pass and {cost.per_second:.3f} s for a second of speech, "
            f"which is {cost.real_time_factor:.2f} of real time, in {megabytes:.0f} MB more memory"
        )


if __name__ == "__main__":
    main()
