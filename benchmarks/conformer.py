"""What a second of Malayalam costs a Conformer-TDT, and whisper-small, as each measures it for itself.

Without Koyal's weights, give the untrained stand-in that tests/models/conformer/make_toy.py can write.
"""

import argparse

from models.hardware import Share, usable_cores
from models.lineup import choose_model, load_recogniser
from models.store.cache import prepare


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="koyal")
    parser.add_argument("--threads", type=int, default=usable_cores())
    options = parser.parse_args()
    for model in (choose_model("ml", options.model), prepare("small")):
        cost = load_recogniser(model, Share(1, options.threads)).cost("ml")
        print(
            f"{model.name}: {cost.fixed:.2f} s a pass and {cost.per_second:.3f} s for a second of speech, "
            f"which is {cost.real_time_factor:.2f} of real time"
        )


if __name__ == "__main__":
    main()
