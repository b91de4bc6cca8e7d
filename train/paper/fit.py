"""The published recipe from a corpus to the files of a model folder."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import chain

import torch
from torch import Tensor
from transformers import AutoConfig

from verifier.detectors.extractor import ExtractorSettings
from verifier.detectors.paper.detector import PaperSettings
from verifier.detectors.paper.distance import SENTENCE_TOKENS, SentenceKernel
from verifier.detectors.paper.pairs import index_pairs, pair_signals, paired_arrays
from verifier.detectors.paper.perplexity import AuthorialModels
from verifier.detectors.svm import RbfSvm
from verifier.mmd.kernel import Embedding
from verifier.progress import say, track
from verifier.runtime.folder import Manifest, Tensors
from verifier.runtime.hardware import Hardware

from ..data.samples import Sample
from ..logistic import pair_weights
from ..stages import Stages
from ..svm import fit_svm
from .authors import fine_tune_authors
from .kernel import fit_kernel
from .recipe import PaperRecipe, StageTexts, draw_stage_texts

STAGES = ("authorial models", "perplexity arrays and SVM", "deep kernel", "reference set", "fusion", "saving")


def fit_paper(
    samples: Sequence[Sample], recipe: PaperRecipe, hardware: Hardware, stages: Stages
) -> tuple[Manifest, Iterator[tuple[str, Tensors]]] | None:
    """The arguments of `write_folder`. Under a launcher, every process but the first gets None."""
    texts = draw_stage_texts(samples, recipe)
    settings = _settings(recipe, texts)
    announcements = (f"Stage {number} of {len(STAGES)}: {name}" for number, name in enumerate(STAGES, 1))

    say(next(announcements))
    texts_by_file = dict(zip(settings.author_files, texts.authors.values(), strict=True))
    authors = stages.reading(fine_tune_authors, texts_by_file, recipe, hardware)
    stages = authors.reading(fit_paper, texts)
    if not fine_tune_authors(texts_by_file, recipe, authors, hardware):
        return None

    say(next(announcements))
    paired_texts, places = index_pairs(texts.svm_pairs + texts.fusion_pairs)
    svm_places, fusion_places = places.split([len(texts.svm_pairs), len(texts.fusion_pairs)])
    arrays = _perplexity_arrays(paired_texts, settings, authors, stages, hardware)
    svm = fit_pair_svm(arrays, svm_places)

    say(next(announcements))
    torch.manual_seed(recipe.seed)
    sentences = SentenceKernel(settings.extractor, settings.projection, hardware)
    kernel = stages.run("kernel", lambda: fit_kernel(sentences, texts, recipe, stages))
    sentences.kernel.load_state_dict(kernel)

    say(next(announcements))
    reference = sentences.embed(sentences.features(texts.reference))

    say(next(announcements))
    # The SVM's own texts need no distance.
    measured, measured_places = fusion_places.unique(return_inverse=True)
    distances = _distances([paired_texts[index] for index in measured], sentences, reference, stages)
    fusion = fit_fusion(pair_signals(svm, arrays[measured], distances, measured_places))

    say(next(announcements))
    manifest = Manifest(
        recipe="paper",
        seed=recipe.seed,
        base_models=[recipe.language_model, recipe.extractor],
        settings=asdict(settings),
        training={"epochs": recipe.epochs, **_count(texts)},
    )
    rest = {
        "svm": vars(svm),
        "kernel": kernel,
        "reference": {"flat": reference.flat, "deep": reference.deep},
        "fusion": {"weights": fusion},
    }
    return manifest, chain(((name, authors.load(name)) for name in settings.author_files), rest.items())


def fit_pair_svm(arrays: Tensor, places: Tensor) -> RbfSvm:
    """On raw perplexities, with every (machine, human) pair in both orders."""
    labels = torch.tensor([1, 0]).repeat_interleave(len(places))  # 1 where text2 is the human one
    return fit_svm(torch.cat(paired_arrays(arrays, places)), labels, penalty=1.0, standardise=False)


def fit_fusion(signals: Tensor) -> Tensor:
    """Logistic weights for the signals of (machine, human) pairs, each brought to one scale first."""
    scale = signals.square().mean(0).sqrt()
    scale[scale == 0] = 1
    return pair_weights(signals / scale) / scale


def _settings(recipe: PaperRecipe, texts: StageTexts) -> PaperSettings:
    last_layer = AutoConfig.from_pretrained(recipe.extractor.folder()).num_hidden_layers
    extractor = ExtractorSettings(recipe.extractor, (last_layer,), window_tokens=SENTENCE_TOKENS - 2)
    return PaperSettings(tuple(texts.authors), recipe.language_model, extractor, recipe.projection)


def _perplexity_arrays(
    texts: Sequence[str], settings: PaperSettings, authors: Stages, stages: Stages, hardware: Hardware
) -> Tensor:
    models = AuthorialModels(settings.language_model, hardware)

    def column(name: str) -> Tensor:
        return models.perplexity_arrays(texts, [authors.load(name)])

    names = track(settings.author_files, "Perplexity arrays")
    return torch.cat([stages.run(f"{name}-perplexities", partial(column, name)) for name in names], dim=1)


def _distances(
    texts: Sequence[str], sentences: SentenceKernel, reference: Embedding, stages: Stages
) -> Tensor:
    return stages.map("distances", lambda chunk: {"mmd": sentences.distances(chunk, reference)}, texts)["mmd"]


def _count(texts: StageTexts) -> dict[str, object]:
    counts = {name: len(members) for name, members in vars(texts).items()}
    return counts | {"authors": {family: len(members) for family, members in texts.authors.items()}}
