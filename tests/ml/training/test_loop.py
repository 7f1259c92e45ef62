import pytest
import torch

from ml.training import loop
from ml.training.loop import Lesson, Trainer


def fit(folder, stop_after=None, scores=None):
    torch.manual_seed(0)
    model, inputs, weights = torch.nn.Linear(3, 1), torch.randn(20, 3), []

    def loss(numbers, random):
        if len(weights) == stop_after:
            raise KeyboardInterrupt
        weights.append(model.weight.detach().clone())
        return (model(inputs[numbers]) - random.random()).square().mean()

    validate = iter(scores).__next__ if scores else None
    Trainer(7, folder).fit(Lesson("line", model, [(model.parameters(), 0.1)], 20, 5, 6, loss, validate))
    return model.weight, weights


def test_a_resumed_run_ends_where_an_undisturbed_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "broken", stop_after=14)
    resumed, steps = fit(tmp_path / "broken")
    assert len(steps) == 12
    assert torch.equal(resumed, fit(tmp_path / "whole")[0])


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    final, steps = fit(tmp_path, scores=[1.0, 3.0, 2.0, 2.0, 2.0, 9.0])
    assert len(steps) == 20
    assert torch.equal(final, steps[8])
