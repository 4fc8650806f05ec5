import lightgbm
import numpy as np
import pytest

from apura.language.trees import Trees
from training.trees import export


@pytest.mark.parametrize(("objective", "classes"), [("binary", 1), ("multiclass", 3), ("regression", 1)])
def test_exported_trees_predict_as_lightgbm_does(tmp_path, objective, classes):
    random = np.random.default_rng(0)
    rows = random.normal(size=(600, 5)).astype(np.float32)
    labels = (rows[:, 0] > 0).astype(int) + (classes > 1) * (rows[:, 1] > 0.5)
    rows[::7, 0] = np.nan
    settings = {"objective": objective, "num_class": classes, "verbose": -1, "num_threads": 1}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows, labels), 20)
    rows[::5, 1] = np.nan
    export(booster, tmp_path / "model.onnx")
    assert Trees(tmp_path / "model.onnx").predict(rows) == pytest.approx(booster.predict(rows), abs=1e-4)
