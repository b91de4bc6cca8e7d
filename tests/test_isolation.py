import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.runtime.isolation import CONTROL_TEXT, Failure, MachineFault, isolating


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-3, 3)))
def test_only_the_culprits_fail(numbers):
    results = isolating(lambda batch: [1 / number for number in batch], numbers, control=1)
    assert results == [1 / n if n else Failure("ZeroDivisionError: division by zero") for n in numbers]


def test_a_batch_that_only_memory_stops_is_scored_in_halves():
    def run(batch):
        if len(batch) > 2:
            raise MemoryError
        return list(batch)

    assert isolating(run, range(7)) == list(range(7))


def test_check_reads_the_control_text_with_the_model(toy_verifier, monkeypatch):
    read = toy_verifier.model.detector.read
    monkeypatch.setattr(
        toy_verifier.model.detector, "read", lambda texts, along: 1 / 0 if texts else read([])
    )
    with pytest.raises(MachineFault, match="ZeroDivisionError"):
        isolating(toy_verifier.check_all, [CONTROL_TEXT + " It was the baker."])
