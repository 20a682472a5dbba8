"""The registry of trainable networks, keyed by a recipe's `network.name`."""

from idrscan.errors import UsageError
from idrscan.train.networks.base import NetworkSettings
from idrscan.train.networks.esm_head import EsmHeadSettings
from idrscan.train.networks.mlp import MlpSettings
from idrscan.train.networks.quantised_unet import QuantisedUNetSettings
from idrscan.train.networks.unet import UNetSettings
from idrscan.train.networks.vgg19 import Vgg19Settings
from idrscan.train.networks.window_cnn import WindowCnnSettings
from idrscan.train.settings import Settings, parse_config

DEFAULT_NETWORK = "unet"
NETWORKS: dict[str, type[NetworkSettings]] = {
    DEFAULT_NETWORK: UNetSettings,
    "quantised-unet": QuantisedUNetSettings,
    "esm": EsmHeadSettings,
    "window-cnn": WindowCnnSettings,
    "vgg19": Vgg19Settings,
    "mlp": MlpSettings,
}


def get_network_name(table: Settings) -> str:
    """Return the `name` in the `[network]` `table`, or `DEFAULT_NETWORK` if it has none."""
    return str(table.get("name", DEFAULT_NETWORK))


def parse_network_settings(table: Settings) -> NetworkSettings:
    """Validate a recipe's `[network]` `table`, and return the settings of that network."""
    name = get_network_name(table)
    if name not in NETWORKS:
        raise UsageError(f"there is no network {name!r}; choose from {', '.join(NETWORKS)}")
    fields = {key: value for key, value in table.items() if key != "name"}
    return parse_config(NETWORKS[name], fields, "network")
