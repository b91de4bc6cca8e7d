"""The authorial language models, and the perplexity array that they give a text."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from verifier.detectors.fused.language_model import LN_2, LanguageModel, Predictions
from verifier.runtime.windows import Batch, Stretches, TextMeans, TextStretches, stretch_means, token_ends

STATISTICS = (
    "log_prob", "log_prob_squared", "entropy", "entropy_squared", "variance",
    "curvature_squared", "log_rank", "top_1", "beyond_10", "beyond_100", "beyond_1000",
)  # fmt: skip


class AuthorialAdapters(nn.Module):
    """Author a's model is GPT-2 with g_a(h)[class(w)] added to the logit of each listed token w."""

    def __init__(self, width: int, rank: int, authors: int, classes: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(width))
        self.spread = nn.Buffer(torch.ones(width))
        self.down = nn.Linear(width, rank)
        self.up = nn.Parameter(torch.zeros(authors, classes, rank))
        self.bias = nn.Parameter(torch.zeros(authors, classes))

    def context(self, hidden: Tensor) -> Tensor:
        context: Tensor = self.down((hidden - self.centre) / self.spread)
        return context

    def forward(
        self, hidden: Tensor, class_mass: Tensor, token_class: Tensor, authors: slice = slice(None)
    ) -> Tensor:
        """log p_a(w) − log p_0(w) for the token that came: [tokens, authors], 0 if it is unlisted."""
        up, bias = self.up[authors], self.bias[authors]
        context = self.context(hidden) / LN_2
        bits = torch.addmm(bias.flatten() / LN_2, context, up.flatten(0, 1).T).unflatten(1, bias.shape)
        classes = bias.shape[1]
        chosen = bits.take_along_dim(token_class.clamp_max(classes - 1)[:, None, None], dim=2)[..., 0]
        gains: Tensor = chosen * LN_2 - (class_mass[:, None] @ bits.exp2().mT)[:, 0].log()
        return gains.where(token_class[:, None] < classes, 0)


class AuthorialReader:
    """Reads each token as the `STATISTICS` of the shared model, followed by each author's gain."""

    def __init__(self, language_model: LanguageModel, adapters: AuthorialAdapters) -> None:
        self.language_model = language_model
        self.adapters = adapters.to(language_model.hardware.device)

    def read(
        self, texts: Sequence[str], along: bool = False
    ) -> tuple[Tensor, list[Stretches], list[Stretches]]:
        """Each text's mean readings; `along` it, also each stretch's, and each token's log-probability."""
        model = self.language_model
        means = TextMeans(len(texts), len(STATISTICS) + len(self.adapters.bias), model.hardware.device)
        stretches, log_probs = TextStretches(), TextStretches()
        for batch, readings in model.read(texts, self._token_readings):
            means.add(batch.windows, readings.sum(1) / batch.mask[:, 1:].sum(1, keepdim=True))
            if along:
                rows = batch.at_own(readings)
                stretches.add(batch.windows, stretch_means(batch.windows, rows))
                log_probs.add(batch.windows, rows[:, STATISTICS.index("log_prob"), None].clone(), size=1)
        if not along:
            return means.result(), [], []
        ends = [token_ends(model.tokenizer, text) for text in texts]
        return means.result(), stretches.result(ends), log_probs.result(ends)

    def _token_readings(self, batch: Batch, seen: Predictions) -> Tensor:
        """[windows, length, readings], zero but on the windows' own tokens."""
        statistics = [
            seen.log_prob, seen.log_prob**2, seen.entropy, seen.entropy**2, seen.variance,
            (seen.log_prob + seen.entropy) ** 2, seen.rank.log(),
            seen.rank == 1, seen.rank > 10, seen.rank > 100, seen.rank > 1000,
        ]  # fmt: skip
        rows = self.language_model.hardware.softmax_rows
        inputs = (part.split(rows) for part in (seen.hidden, seen.class_mass, seen.token_class))
        gains = torch.cat(list(map(self.adapters, *inputs)))
        readings = torch.cat([torch.stack(statistics, dim=1), gains], dim=1)
        padded = readings.new_zeros(batch.ids.numel(), readings.shape[1])
        return padded.index_copy_(0, batch.own, readings).view(*batch.ids.shape, -1)


def log_perplexities(readings: Tensor) -> Tensor:
    """The perplexity array, in logarithms: [texts, authors]."""
    return -(readings[:, :1] + readings[:, len(STATISTICS) :])
