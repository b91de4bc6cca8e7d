from pathlib import Path
from typing import Annotated

import typer

from verifier.cli.documents import FalseAlarmRateOption, Faults, TextColumnOption, require_output
from verifier.cli.options import DeviceOption, ModelOption, load_verifier
from verifier.progress import say
from verifier.verdicts.conformal import FALSE_ALARM_RATE, texts_needed


def calibrate(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="HUMAN_TEXTS...", help="Documents that people wrote, in any form check reads."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .json file, for check --calibration.")],
    false_alarm_rate: FalseAlarmRateOption = FALSE_ALARM_RATE,
    text_column: TextColumnOption = "text",
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Refit the false-alarm thresholds on your own writers, and say how many texts a rate needs."""
    from verifier.report.tables import print_calibration

    texts_needed(false_alarm_rate)  # refuses an impossible rate before the long part
    require_output(out, ".json", paths)
    faults = Faults()
    documents = list(faults.read(paths, text_column))
    calibration = load_verifier(model, device).calibrate(documents)
    calibration.save(out)
    print_calibration(calibration, len(documents), false_alarm_rate)
    say(f"The calibration is in {out}; give it to check with --calibration.")
    faults.finish()
