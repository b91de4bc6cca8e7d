"""Has a small base model write a machine side for the genres that lack one."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import torch
from transformers import AutoModelForCausalLM

from verifier.runtime.base_models import Pretrained
from verifier.runtime.hardware import Hardware
from verifier.runtime.precision import lower_precision, measure_profile

from .pairing import draw_author_texts
from .samples import HUMAN, Sample

PROMPT_TOKENS, NEW_TOKENS = 6, 58
# Low, since a genre's most typical texts are the ones that would otherwise pass as human.
TEMPERATURES, TOP_K = (0.5, 0.9), 40
BATCH_TEXTS = {"cpu": 128, "cuda": 512}


def one_sided_humans(samples: Sequence[Sample], count: int, rng: random.Random) -> list[Sample]:
    """On topics with no machine text, from the domains with under two machine texts a human one."""
    sizes = Counter((sample.domain, sample.is_machine) for sample in samples)
    answered = {sample.topic for sample in samples if sample.is_machine}
    lonely = [
        s for s in samples if s.topic not in answered and 2 * sizes[s.domain, False] > sizes[s.domain, True]
    ]
    return draw_author_texts(lonely, HUMAN, min(count, len(lonely)), rng)


class TwinWriter:
    """A twin opens with its human text's first few tokens, and the model samples the rest."""

    def __init__(self, base: Pretrained, profile_text: str, hardware: Hardware) -> None:
        self.tokenizer, self.device = base.tokenizer(), hardware.device
        self.network = base.network(AutoModelForCausalLM).to(hardware.device)
        ids = torch.tensor([self.tokenizer.encode(profile_text).ids[:512]], device=self.device)
        lower_precision(
            self.network, measure_profile(self.network, lambda: self.network(ids)), hardware.precision
        )

    def write(self, humans: Sequence[Sample], seed: int) -> list[str]:
        torch.manual_seed(seed)
        prompts = [self.tokenizer.encode(human.text).ids[:PROMPT_TOKENS] for human in humans]
        ids = torch.tensor([prompt[: min(map(len, prompts))] for prompt in prompts], device=self.device)
        written = self.network.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            do_sample=True,
            temperature=random.Random(seed).uniform(*TEMPERATURES),
            top_k=TOP_K,
            min_new_tokens=NEW_TOKENS,
            max_new_tokens=NEW_TOKENS,
            pad_token_id=self.network.config.eos_token_id,
        )
        texts: list[str] = self.tokenizer.decode_batch(written.tolist())
        return texts


def twin_of(human: Sample, text: str) -> Sample:
    return replace(human, text=text, family="base", source="twins", attack=None)
