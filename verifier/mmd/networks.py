"""Two choices of φ."""

from collections.abc import Callable
from itertools import pairwise

from torch import nn

BERT_NORM_EPSILON = 1e-12
BERT_WEIGHT_DEVIATION = 0.02


class PublishedPhi(nn.Sequential):
    """Appendix C.2: [n, tokens, width] to [n, output], by one BERT layer, a projector and a linear map.

    The defaults are the published sizes. As in the authors' code, padding is not masked.
    """

    def __init__(
        self,
        tokens: int = 100,
        width: int = 768,
        projection: int = 512,
        output: int = 300,
        heads: int = 4,
    ) -> None:
        super().__init__(
            _bert_layer(width, heads),
            nn.Linear(width, projection),
            nn.GELU(),
            nn.LayerNorm(projection, eps=BERT_NORM_EPSILON),
            nn.Dropout(0.2),
            nn.Flatten(),
            nn.Linear(tokens * projection, output),
        )


class MlpPhi(nn.Sequential):
    """Linear layers through `widths`, from the input's to the output's: `MlpPhi(768, 128, 32)`."""

    def __init__(
        self, *widths: int, dropout: float = 0.0, activation: Callable[[], nn.Module] = nn.GELU
    ) -> None:
        super().__init__()
        for before, after in pairwise(widths[:-1]):
            self.extend([nn.Linear(before, after), activation(), nn.Dropout(dropout)])
        self.append(nn.Linear(widths[-2], widths[-1]))


def _bert_layer(width: int, heads: int) -> nn.Module:
    layer = nn.TransformerEncoderLayer(
        width, heads, 4 * width, activation="gelu", layer_norm_eps=BERT_NORM_EPSILON, batch_first=True
    )
    layer.dropout.p = 0.0  # BERT has none inside its feed-forward block
    for name, parameter in layer.named_parameters():
        if parameter.ndim == 2:
            nn.init.normal_(parameter, std=BERT_WEIGHT_DEVIATION)
        elif name.endswith("bias"):
            nn.init.zeros_(parameter)
    return layer
