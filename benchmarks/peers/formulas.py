"""The zero-shot detectors: what each needs of a token, and the score it makes of a text's means."""

import torch
from torch import Tensor


def likelihood_statistics(logits: Tensor, tokens: Tensor) -> Tensor:
    """[tokens, 3]: log-probability, entropy, and the variance of a drawn token's log-probability."""
    log_probs = logits.log_softmax(1)
    weighted = log_probs.exp().mul_(log_probs)
    entropy = -weighted.sum(1)
    variance = weighted.mul_(log_probs).sum(1) - entropy**2
    return torch.stack([log_probs.gather(1, tokens[:, None])[:, 0], entropy, variance], dim=1)


def fast_detectgpt_scores(means: Tensor, lengths: Tensor) -> dict[str, Tensor]:
    """The analytic conditional probability curvature (Bao et al., 2024)."""
    log_prob, entropy, variance = means.T
    return {"Fast-DetectGPT": (log_prob + entropy) * (lengths / variance).sqrt()}


def one_model_statistics(logits: Tensor, tokens: Tensor) -> Tensor:
    """[tokens, 5]: the likelihood statistics, then rank and log-rank. Overwrites `logits`."""
    likelihood = likelihood_statistics(logits, tokens)
    rank = logits.gt_(logits.gather(1, tokens[:, None])).sum(1, keepdim=True) + 1
    return torch.cat([likelihood, rank, rank.log()], dim=1)


def one_model_scores(means: Tensor, lengths: Tensor) -> dict[str, Tensor]:
    log_prob, entropy, _, rank, log_rank = means.T
    return {
        "log-likelihood": log_prob,
        "rank": rank,
        "log-rank": log_rank,
        "entropy": entropy,
        # Su et al. (2023). A text made of first choices alone has a log-rank of zero.
        "DetectLLM-LRR": -log_prob / log_rank.clamp_min(1e-3),
    } | fast_detectgpt_scores(means[:, :3], lengths)


def cross_statistics(observer: Tensor, performer: Tensor, tokens: Tensor) -> Tensor:
    """[tokens, 2]: the performer's surprise at the token, and the surprise that the observer expects."""
    log_probs = performer.log_softmax(1)
    expected = observer.softmax(1).mul_(log_probs).sum(1)
    return -torch.stack([log_probs.gather(1, tokens[:, None])[:, 0], expected], dim=1)


def binoculars_scores(means: Tensor, _lengths: Tensor) -> dict[str, Tensor]:
    """Log-perplexity over log-cross-perplexity (Hans et al., 2024), with the roles of the authors' code."""
    return {"Binoculars": means[:, 0] / means[:, 1]}
