"""Builds the Dockerfile with podman on a local base and the CPU wheel, checks the image, and measures it.

Needs root, and Debian's podman, buildah, runc and mmdebstrap. The table goes to stdout, the logs to stderr.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
KEPT = REPOSITORY / "out" / "container"  # what a second run can use again
RUN = KEPT / "run"
CONTEXT = RUN / "context"
BASE, IMAGE, OTHER_IMAGE = "localhost/verifier-base", "localhost/verifier", "localhost/verifier-other"
TIRA_CLIENT = "tira==0.0.207"
TOLERANCE = 0.005
BASE_PACKAGES = "python3-venv,libstdc++6,ca-certificates"
BASE_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
# Podman's default runtime and limits fail on some virtual machines.
PODMAN_SETTINGS = """\
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
"""
# Unlike Docker, podman would add a writable /tmp and an account for the user.
CONFINED = (
    *("--pull=never", "--network=none", "--read-only", "--read-only-tmpfs=false"),
    *("--user=4321:4321", "--passwd=false", "--memory=10g", "--workdir=/usr"),
)
OFFLINE = ("unshare", "--net")

Row = tuple[str, str]


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), stdout=sys.stderr, check=True)


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True).strip()


def require(holds: bool, failure: str) -> None:
    if not holds:
        sys.exit(f"Failed: {failure}.")


def make_base() -> None:
    if output_of("podman", "images", "--quiet", BASE):
        return
    archive = RUN / "base.tar"
    run("mmdebstrap", "--variant=essential", f"--include={BASE_PACKAGES}", "bookworm", archive)
    # How to reach the package indexes and the hub from here belongs in the base, not in the Dockerfile.
    settings = {k: v for k, v in os.environ.items() if re.fullmatch(r"HF_HUB_(DISABLE_XET|\w+_TIMEOUT)", k)}
    settings |= {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "SSL_CERT_FILE": BASE_CERTIFICATES}
    run("podman", "import", *(f"--change=ENV {k}={v}" for k, v in settings.items()), archive, BASE)


def make_torch_index() -> Path:
    """A wheel index that holds the CPU build of the installed release, from wherever pip finds it."""
    release = version("torch").partition("+")[0]
    folder = KEPT / f"index-{release}" / "torch"
    if not (folder / "index.html").exists():
        run(sys.executable, "-m", "pip", "download", "--no-deps", "--dest", folder, f"torch=={release}+cpu")
        wheel = next(folder.glob("*.whl")).name
        (folder / "index.html").write_text(f'<!DOCTYPE html><a href="{wheel}">{wheel}</a>')
    return folder.parent


def copy_context(model: Path, other_model: Path) -> None:
    """A copy, so that the models may lie anywhere and the code can be changed."""
    listed = output_of("git", "-C", REPOSITORY, "ls-files", "--cached", "--others", "--exclude-standard")
    for name in listed.splitlines():
        if (REPOSITORY / name).is_file() and not name.startswith("models/"):
            (CONTEXT / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, CONTEXT / name)
    shutil.copytree(model, CONTEXT / "models")
    shutil.copytree(other_model, CONTEXT / "other-model")


def build(image: str, *arguments: str) -> None:
    mounts = [f"{make_torch_index()}:/index:ro"]
    if certificates := os.environ.get("SSL_CERT_FILE"):
        mounts.append(f"{certificates}:{BASE_CERTIFICATES}:ro")
    run(
        *("podman", "build", "--format=docker", "--network=host", "--pull-never", f"--tag={image}"),
        *(f"--volume={mount}" for mount in mounts),
        *(f"--build-arg={each}" for each in (f"BASE={BASE}", "TORCH_INDEX=file:///index", *arguments)),
        CONTEXT,
    )


def seconds_to_rebuild() -> float:
    with (CONTEXT / "verifier" / "api.py").open("a") as file:
        file.write(f"# Changed at {time.time()}.\n")
    started = time.monotonic()
    build(IMAGE)
    return time.monotonic() - started


def write_input(name: str, lines: list[bytes]) -> Path:
    (RUN / name).mkdir()
    (RUN / name / "dataset.jsonl").write_bytes(b"".join(lines))
    return RUN / name


def read_answers(folder: Path) -> dict[str, float]:
    (file,) = folder.glob("*.jsonl")
    return {answer["id"]: answer["is_human"] for answer in map(json.loads, file.read_bytes().splitlines())}


def score_outside(model: Path, source: Path, out: Path) -> dict[str, float]:
    """--resume keeps the answers that `out` holds, provided that they come from this input and model."""
    run(
        sys.executable, "-m", "verifier", "predict", source, out, "--model", model, "--device=cpu", "--resume"
    )
    return read_answers(out)


def mounts_for(source: Path, out: Path) -> tuple[str, str]:
    out.mkdir()
    out.chmod(0o777)
    (out / ".tracking-results.yml").touch()  # TIRA's
    return f"--volume={source}:/in:ro", f"--volume={out}:/out"


def score_inside(source: Path, out: Path, cores: int, *command: str) -> str:
    """Returns the speed. `predict` writes its note once the model has loaded, which splits the time."""
    started = time.time()
    run("podman", "run", "--rm", *CONFINED, f"--cpus={cores}", *mounts_for(source, out), *command)
    loaded, done = ((out / name).stat().st_mtime for name in (".verifier-run", "answers.jsonl"))
    return (
        f"{len(read_answers(out)) / (done - loaded):.2f} pairs/s, after {loaded - started:.0f} s of start-up"
    )


def agreement(out: Path, source: Path, expected: dict[str, float]) -> str:
    answers = read_answers(out)
    ids = [json.loads(line)["id"] for line in (source / "dataset.jsonl").read_bytes().splitlines()]
    require(list(answers) == ids, f"{out} does not answer every pair")
    largest = max(abs(answers[case] - expected[case]) for case in ids)
    require(largest <= TOLERANCE, f"{out} differs by {largest:.2g} from the answers outside the container")
    return f"differs from outside by at most {largest:.1g}"


def check_threads() -> None:
    program = (
        "import torch, verifier.runtime.hardware as h; h.use_granted_cores(); print(torch.get_num_threads())"
    )
    threads = output_of(
        "podman", "run", "--rm", *CONFINED, "--cpus=1", "--entrypoint=python", IMAGE, "-c", program
    )
    require(threads == "1", f"a container with one core uses {threads} threads")


def check_stop(source: Path) -> None:
    mounts = mounts_for(source, RUN / "stopped")
    container = output_of("podman", "run", "--detach", *CONFINED, *mounts, IMAGE, "/in", "/out")
    time.sleep(2)  # for the shell to hand over
    run("podman", "stop", container)
    code = int(output_of("podman", "wait", container))
    run("podman", "rm", container)
    require(code == 128 + signal.SIGTERM, f"SIGTERM did not end the container (exit code {code})")


@contextmanager
def podman_socket() -> Iterator[str]:
    socket = KEPT / "podman.sock"
    socket.unlink(missing_ok=True)
    command = [*OFFLINE, "podman", "system", "service", "--time=0", f"unix://{socket}"]
    with subprocess.Popen(command) as service:
        try:
            while not socket.exists():
                require(service.poll() is None, "podman's service did not start")
                time.sleep(0.1)
            yield f"unix://{socket}"
        finally:
            service.terminate()


def score_with_tira(source: Path, out: Path) -> None:
    """Neither the client nor podman has a network, so nothing can reach TIRA."""
    client = KEPT / TIRA_CLIENT.replace("==", "-") / "bin"
    if not (client / "tira-run").exists():
        run(sys.executable, "-m", "venv", client.parent)
        run(client / "pip", "install", "--quiet", "--no-compile", TIRA_CLIENT)
    out.mkdir()
    with podman_socket() as socket:
        run(
            *(*OFFLINE, "env", f"DOCKER_HOST={socket}", f"TIRA_CACHE_DIR={RUN / 'tira-cache'}"),
            *(client / "tira-run", "--image", IMAGE, "--input-directory", source, "--output-directory", out),
            *("--command", "/entrypoint.sh $inputDataset $outputDir"),
        )
    program = (
        "import sys, pathlib, tira.check_format as c\n"
        "c.lines_if_valid(pathlib.Path(sys.argv[1]), '*.jsonl', {c.CONF_REQUIRED_FIELDS: ['id', 'is_human']})"
    )
    run(*OFFLINE, client / "python", "-c", program, out)


def measure(options: argparse.Namespace) -> Iterator[Row]:
    lines = (options.corpus / "dev/pairs/news/dataset.jsonl").read_bytes().splitlines(keepends=True)
    lines = lines[: options.pairs]
    first = lines[: options.few]
    suite, few = write_input("suite", lines), write_input("few", first)

    make_base()
    copy_context(options.model, options.other_model)
    build(IMAGE)
    build(OTHER_IMAGE, "MODEL=other-model")
    size = int(output_of("podman", "image", "inspect", "--format={{.Size}}", IMAGE))
    yield "Size, unpacked", f"{size / 1e9:.2f} GB"
    yield "Rebuild after a code change", f"{seconds_to_rebuild():.0f} s"
    check_threads()
    check_stop(suite)

    expected = score_outside(options.model, suite, options.outside or RUN / "outside")
    out = RUN / "inside"
    speed = score_inside(suite, out, 2, IMAGE, "/in", "/out")
    yield f"{len(lines)} news pairs, two cores", f"{speed}; {agreement(out, suite, expected)}"
    for cores, name in ((2, "two cores"), (1, "one core")):
        out = RUN / f"cores-{cores}"
        speed = score_inside(few, out, cores, IMAGE, "/in/dataset.jsonl", "/out")
        yield f"The first {len(first)}, {name}", f"{speed}; {agreement(out, few, expected)}"

    out = RUN / "tira"
    score_with_tira(few, out)
    yield f"The first {len(first)}, `tira-run`", f"passes `check_format`; {agreement(out, few, expected)}"

    other = score_outside(options.other_model, few, RUN / "other-outside")
    apart = max(abs(other[case] - expected[case]) for case in other)
    require(apart > 2 * TOLERANCE, "the two models answer alike, so the image could hold either")
    out = RUN / "other-inside"
    score_inside(few, out, 2, "--env=inputDataset=/in", "--env=outputDir=/out", OTHER_IMAGE)
    yield f"The first {len(first)}, another model built in", agreement(out, few, other)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=REPOSITORY.parent / "shared" / "corpus")
    parser.add_argument("--model", type=Path, default=REPOSITORY / "models")
    parser.add_argument("--other-model", type=Path, required=True, help="any second model folder")
    parser.add_argument("--pairs", type=int, help="score only this many pairs of the news suite")
    parser.add_argument("--few", type=int, default=10, help="pairs for every further run; at least 2")
    parser.add_argument("--outside", type=Path, help="a folder where `predict` has scored these pairs")
    options = parser.parse_args()

    shutil.rmtree(RUN, ignore_errors=True)
    RUN.mkdir(parents=True)
    (RUN / "containers.conf").write_text(PODMAN_SETTINGS)
    os.environ["CONTAINERS_CONF"] = str(RUN / "containers.conf")
    rows = [("The CPU image", "Result"), ("---", "---"), *measure(options)]
    print("\n".join(f"| {name} | {result} |" for name, result in rows))


if __name__ == "__main__":
    main()
