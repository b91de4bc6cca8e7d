import signal
from typing import Annotated

import typer

from verifier.cli.documents import CalibrationOption, FalseAlarmRateOption, MissRateOption
from verifier.cli.options import DeviceOption, ModelOption, load_checker
from verifier.progress import say
from verifier.verdicts.conformal import FALSE_ALARM_RATE, MISS_RATE


def serve(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8737,
    host: Annotated[
        str, typer.Option(metavar="H", help="Any address but this computer's loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(envvar="VERIFIER_TOKEN", help="A secret that each request must carry.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page once the model is loaded.")] = True,
    false_alarm_rate: FalseAlarmRateOption = FALSE_ALARM_RATE,
    miss_rate: MissRateOption = MISS_RATE,
    calibration: CalibrationOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Check documents in your browser, or over HTTP. The model is loaded once."""
    from verifier.serve.app import create_app
    from verifier.serve.server import address_of, listen, open_in_browser, server_for

    with listen(host, port, token) as listener:
        say("Loading the model...")
        checker = load_checker(model, device, false_alarm_rate, miss_rate, calibration)
        checker.warm_up()
        server = server_for(create_app(checker, token))
        print(f"verifier is at {address_of(listener)} (Ctrl+C stops it)", flush=True)
        if browser:
            open_in_browser(address_of(listener))
        # The server passes the signal on once it has closed. Nothing is stored, so no long text need end.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        server.run([listener])
