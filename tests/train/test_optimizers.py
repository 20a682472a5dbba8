"""The optimisers, compared with those of torch."""

import pytest
import torch
from training_samples import build_network

from idrscan.train.optimizers import Muon, create_optimizers
from idrscan.train.recipe import TrainingConfig


@pytest.mark.parametrize("shape", [(16, 48), (48, 16), (1, 24)])
def test_muon_matches_the_bfloat16_muon_of_torch(shape):
    torch.manual_seed(0)
    initial = torch.randn(shape)
    actual, expected = (torch.nn.Parameter(initial.clone()) for _ in range(2))
    optimizer = Muon([actual], weight_decay=0.3)
    optimizer.param_groups[0]["lr"] = 0.1
    reference = torch.optim.Muon(
        [expected], lr=0.1, weight_decay=0.3, adjust_lr_fn="match_rms_adamw"
    )
    for _ in range(10):
        actual.grad = torch.randn(shape)
        expected.grad = actual.grad.clone()
        optimizer.step()
        reference.step()
    assert (actual - expected).norm() < 0.02 * (expected - initial).norm()


@pytest.mark.parametrize("gradient", [None, torch.zeros(3, 5)])
def test_muon_does_not_update_a_matrix_without_a_gradient(gradient):
    matrix = torch.nn.Parameter(torch.ones(3, 5))
    matrix.grad = gradient
    optimizer = Muon([matrix], weight_decay=0)
    optimizer.param_groups[0]["lr"] = 0.1
    optimizer.step()
    assert torch.equal(matrix, torch.ones(3, 5))


@pytest.mark.parametrize("name", ["adam", "muon", "sgd"])
@pytest.mark.parametrize("network_name", ["unet", "quantised-unet", "window-cnn", "mlp"])
def test_each_parameter_has_exactly_one_optimizer(name, network_name):
    network = build_network(network_name)
    optimized_ids = []
    for optimizer in create_optimizers(network, TrainingConfig(optimizer=name)).values():
        optimized_ids += map(id, optimizer.param_groups[0]["params"])
    assert sorted(optimized_ids) == sorted(map(id, network.parameters()))
