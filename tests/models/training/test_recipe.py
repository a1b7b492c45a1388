import pytest
from msgspec.structs import replace

from models.training import resources
from models.training.recipe import bundled_recipes, load_recipe, recipe_text, schedule
from scribe_live import ScribeError

MEDIUM = {"d_model": 1024, "encoder_layers": 24, "decoder_layers": 24, "vocab_size": 51865}
TINY = {"d_model": 384, "encoder_layers": 4, "decoder_layers": 4, "vocab_size": 51865}
OFFICE_PC = resources.Machine(memory=6e9, disk=10e9, flops=150e9)


@pytest.mark.parametrize("name", bundled_recipes())
@pytest.mark.parametrize("total", [1, 3, 4, 1000])
def test_every_stage_runs_in_order_however_few_the_steps(name, total):
    steps = schedule(recipe := load_recipe(name), total)
    assert len(steps) == max(total, len(recipe.stages))
    assert tuple(step.stage for step in steps if step.opens_stage) == recipe.stages
    assert all(step.learning_rate > 0 for step in steps)


def test_the_learning_rate_warms_up_and_dies_away():
    rates = [step.learning_rate for step in schedule(load_recipe("default"), 600)]
    assert (rates[0], rates[29], rates[299], rates[500]) == pytest.approx((1e-6, 3e-5, 3e-5, 1e-5))
    assert rates[-1] < 2e-7


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_by_notepad_is_the_same_recipe(tmp_path, encoding):
    (tmp_path / "mine.toml").write_text(recipe_text("default"), encoding, newline="\r\n")
    assert load_recipe(str(tmp_path / "mine.toml")) == load_recipe("default")


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("noise = 0.6", "noise = 60", r"stage\[0\].noise"),
        ("room = ", "rooms = ", "rooms"),
        ("splice = 0 ", "splice = 0.5 ", "need `ctc`"),
        ("[0.85, 1.25]", "[1.25, 0.85]", "slowest first"),
        ("version = 1", "version = 2", "version"),
        ("seed = 0", "seed = ", "line 5"),
    ],
)
def test_a_mistake_is_named(tmp_path, right, wrong, named):
    (tmp_path / "mine.toml").write_text(recipe_text("default").replace(right, wrong))
    with pytest.raises(ScribeError, match=named):
        load_recipe(str(tmp_path / "mine.toml"))


def test_the_noise_folder_is_found_beside_the_recipe(tmp_path):
    (tmp_path / "mine.toml").write_text(recipe_text("default").replace("# noise_folder", "noise_folder"))
    assert load_recipe(str(tmp_path / "mine.toml")).noise_folder == str(tmp_path / "noises")


def test_a_machine_that_is_too_small_is_told_what_it_lacks():
    def warnings(config, recipe, steps):
        return resources.shortfalls(resources.needs(config, recipe, 3600, steps), OFFICE_PC)

    assert warnings(TINY, load_recipe("new-script"), 3700) == []
    memory, disk, time = warnings(MEDIUM, load_recipe("default"), 2000)
    assert ("of memory" in memory, "of disk" in disk, "hours" in time) == (True, True, True)
    lighter = replace(load_recipe("default"), method="lora", batch_seconds=8, longest_window=8)
    assert warnings(MEDIUM, lighter, 100) == []
