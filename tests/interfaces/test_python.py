"""The Python package."""

import pickle
import sys
import threading
from pathlib import Path

import mixwright
import numpy
import pandas
import pytest

ROOT = Path(__file__).resolve().parents[2]
SLAB = ROOT / "specs" / "yard-slab.toml"
YEH = pandas.read_csv(ROOT / "src" / "model" / "data" / "yeh.csv")


def test_design_and_check_take_paths_dicts_and_overrides():
    design = mixwright.design(str(SLAB), set={"materials.sand.price": numpy.float32(14)})
    sand = next(line for line in design["recipe"] if line["id"] == "sand")
    assert design.ok and sand["cost"] == pytest.approx(0.014 * design.recipe["sand"])
    assert mixwright.check(SLAB, set={"recipe": design.recipe}).status == "pass"
    refused = mixwright.design({"concrete": {"class": "C60/75"}})
    assert (refused.ok, refused.cost) == (False, None)
    assert mixwright.design({"concrete": {"class": refused["highest_class"]}}).ok
    assert design and not refused


def test_faults_are_exceptions_with_their_place(tmp_path):
    (tmp_path / "bad.toml").write_text("[concrete]\nclass = 'C30'")
    with pytest.raises(mixwright.InputError, match="ambiguous") as caught:
        mixwright.design(tmp_path / "bad.toml")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, ValueError) and (copy.line, copy.key) == (2, "concrete.class")
    with pytest.raises(OSError):
        mixwright.design(tmp_path / "missing.toml")
    with pytest.raises(mixwright.InputError, match="finite") as caught:
        mixwright.design({"concrete": {"class": "M20", "air": float("nan")}})
    assert caught.value.kind == "invalid"
    with pytest.raises(mixwright.InputError, match="one length"):
        mixwright.predict({"cement": [300, 320], "water": [180]})
    with pytest.raises(mixwright.InputError, match="did you mean `where`"):
        mixwright.predict(YEH, wher="age=28")


def test_frames_lists_and_files_predict_alike():
    frame = YEH.iloc[[500, 3, 77]]
    predicted = mixwright.predict(frame)
    assert list(predicted.index) == [500, 3, 77]
    from_file = mixwright.predict(ROOT / "src" / "model" / "data" / "yeh.csv")
    assert list(predicted.predicted) == [from_file[index]["predicted"] for index in frame.index]
    for table in (frame.to_dict("records"), frame.to_dict("list")):
        assert [row["predicted"] for row in mixwright.predict(table)] == list(predicted.predicted)


def test_line_breaks_in_cells_do_not_shift_a_frames_rows():
    frame = YEH.iloc[[500, 3, 77]]
    noted = frame.assign(**{"the\nnote": ['a "wet"\r\nday', "", "cured\nlate"]})
    pandas.testing.assert_frame_equal(mixwright.predict(noted), mixwright.predict(frame))


def test_models_train_calibrate_save_and_pickle(tmp_path):
    trained = mixwright.train(YEH.iloc[::8], specimen="cylinder", name="small", seed=3)
    assert trained.name == "small" and trained.report["rmse"] < 10
    stronger = YEH[YEH.age == 28].iloc[::20].assign(strength=lambda rows: 1.3 * rows.strength)
    model = mixwright.calibrate(stronger, specimen="cylinder")
    assert model.report["level"] == pytest.approx(1.3, abs=0.1)

    model.save(tmp_path / "plant.json")
    design = mixwright.design(SLAB, model=model)
    assert design == mixwright.design(SLAB, model=tmp_path / "plant.json") != mixwright.design(SLAB)
    engine, copy = pickle.loads(pickle.dumps((mixwright.Engine(SLAB, model), design)))
    assert engine.design({}) == copy


def test_a_register_is_read_with_its_recipes_and_judged():
    register = {"mix": ["A"] * 3, "class": ["C25/30"] * 3, "cube strength": [38, 41, 40]}
    recipes = [{"name": "A", "cement": 320, "water": 170, "sand": 780, "gravel": 1060}]
    assert 'recipes="TABLE"' in mixwright.read_table(register)["questions"][0]["text"]
    with pytest.raises(mixwright.InputError) as fault:
        mixwright.calibrate(register)
    assert "--" not in str(fault.value)
    assert mixwright.read_table(register, recipes=recipes)["mixes"] == 1
    assert mixwright.calibrate(register, recipes=recipes).report["mixes"] == 1
    assert mixwright.evaluate(register, recipes=recipes)["specimen"] == "cube"
    assert mixwright.control(register)["mixes"][0]["conforms"] is True
    assert mixwright.control({"strength": [38, 41, 40]}, class_="C35/45")["conforms"] is False
    assert "<svg" in mixwright.control_page(register)


def test_trials_give_a_row_of_their_sheet_for_each_batch():
    trials = mixwright.trials({"concrete": {"class": "C25/30"}}, count=2)
    assert len(trials.sheet.splitlines()) == 1 + len(trials.report["batches"]) == 3


def test_a_batch_that_is_too_stiff_is_adjusted():
    spec = {"concrete": {"class": "C25/30", "slump": 120}}
    design = mixwright.design(spec)
    adjusted = mixwright.adjust({**spec, "recipe": design.recipe, "measured": {"slump": 70}})
    assert adjusted.ok and adjusted.cost > design.cost


def test_other_threads_run_during_a_call():
    turns, done = [], threading.Event()

    def count():
        while not done.wait(0.001):
            turns.append(1)

    # With this interval, only a call that gives up the GIL lets the other thread in.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread = threading.Thread(target=count)
    thread.start()
    before = len(turns)
    mixwright.train(YEH.to_dict("list"), method="mlm1")
    during = len(turns) - before
    done.set()
    sys.setswitchinterval(interval)
    thread.join()
    assert during > 0


def test_a_study_on_a_dask_cluster_equals_one_on_this_machine(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    import dask_study

    with dask_study.local_cluster() as cluster, dask_study.Client(cluster) as client:
        rows = dask_study.sweep(client)
    grid = {"materials.cem_i.price": dask_study.CEMENT_PRICES, **dask_study.SPEC["study"]["vary"]}
    whole = mixwright.study({**dask_study.SPEC, "study": {"vary": grid}})
    assert rows == whole.rows
    assert pickle.loads(pickle.dumps(whole)).to_frame().shape == (8 * 41, len(whole.columns))
