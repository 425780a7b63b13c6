"""Run a bundle as one exclusive job, through PSI/J.

Both sides are in the one job, so they meet the same node and nothing else runs on it. The
compute nodes must share the campaign's folder and PSI/J's own, `~/.psij`.
"""

from __future__ import annotations

import io
import json
import re
import shutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from gpu_bench.runner.record import PLAN_FILE
from layers import process
from layers.errors import Unavailable, UsageError

_POLL_SECONDS = 3


def measure_in_queue(
    bundle: Path, out: Path, scheduler: str, details: str, inform: Callable[[str], None]
) -> None:
    """Submit the bundle, and wait for it.

    `details` may set `queue`, `account`, `minutes`, `gpus` and `python`. Any other key goes to the
    scheduler as its own option, such as Slurm's `constraint`.
    """
    try:
        import psij
        from psij.executors.batch.batch_scheduler_executor import BatchSchedulerExecutorConfig
    except ImportError:
        raise Unavailable("cluster runs need PSI/J", "pip install psij-python") from None
    settings = _read_settings(details)
    minutes, gpus = settings.pop("minutes", "60"), settings.pop("gpus", str(_count_gpus(bundle)))
    if not (minutes.isdecimal() and gpus.isdecimal()):
        raise UsageError("'minutes' and 'gpus' take whole numbers")
    out.parent.mkdir(parents=True, exist_ok=True)
    config = BatchSchedulerExecutorConfig(queue_polling_interval=_POLL_SECONDS)
    config.work_directory.mkdir(parents=True, exist_ok=True)
    # PSI/J quotes a job's arguments but not its paths, so those stay out of the user's folders.
    with process.scratch_folder(config.work_directory) as folder:
        shutil.copy(bundle, folder / "bundle")
        spec = psij.JobSpec(
            name="layers",
            executable=settings.pop("python", "python3"),
            arguments=["bundle", "--out", str(out)],
            directory=folder,
            stdout_path=Path("out"),
            stderr_path=Path("log"),
            resources=psij.ResourceSpecV1(
                node_count=1, exclusive_node_use=True, gpu_cores_per_process=int(gpus) or None
            ),
            attributes=psij.JobAttributes(
                duration=timedelta(minutes=int(minutes)),
                queue_name=settings.pop("queue", None),
                account=settings.pop("account", None),
                custom_attributes={f"{scheduler}.{key}": text for key, text in settings.items()},
            ),
        )
        job = psij.Job(spec)
        try:
            executor = psij.JobExecutor.get_instance(scheduler, config=config)
            _mend_scripts(executor, scheduler, int(gpus))
            executor.submit(job)
        except (psij.SubmitException, psij.InvalidJobException, ValueError, OSError) as error:
            remedy = "run this on the cluster's login node, with a queue that you may use"
            raise Unavailable(f"{scheduler} refused the job: {error}", remedy) from None
        inform(f"{scheduler} job {job.native_id} was submitted")
        try:
            status = job.wait()
        except BaseException:
            with suppress(psij.SubmitException):
                job.cancel()
            raise
        log = (folder / "log").read_text(errors="replace") if (folder / "log").exists() else ""
    if not status or status.state != psij.JobState.COMPLETED:
        cause = log.strip() or (status and status.message) or "no message"
        message = f"{scheduler} job {job.native_id} ended as {job.status.state}: {cause}"
        raise Unavailable(message, "mend that, and the same command resumes")
    for line in log.splitlines():
        inform(line)


def _list_mends(scheduler: str, gpus: int) -> dict[str, str]:
    """Patterns of the lines that PSI/J's templates get wrong, each with its replacement."""
    if scheduler == "pbs" and gpus:
        return {r"#PBS -l select=(?!.*ngpus=).*": rf"\g<0>:ngpus={gpus}"}
    if scheduler == "lsf":
        # Only IBM's Cluster System Management takes -nnodes, and never beside -n.
        return {r"#BSUB -nnodes .*\n": "", r"#!.*": r"\g<0>\n#BSUB -x"}
    return {}


def _mend_scripts(executor: Any, scheduler: str, gpus: int) -> None:
    """Make the job ask for its GPU on PBS, and for a node of its own on LSF."""
    if not (mends := _list_mends(scheduler, gpus)):
        return
    generate = executor.generate_submit_script

    def generate_mended(job: object, context: object, file: IO[str]) -> None:
        draft = io.StringIO()
        generate(job, context, draft)
        script = draft.getvalue()
        for pattern, replacement in mends.items():
            script = re.sub(f"(?m)^{pattern}", replacement, script)
        file.write(script)

    executor.generate_submit_script = generate_mended


def _read_settings(details: str) -> dict[str, str]:
    pairs = [part.partition("=") for part in details.split(",") if part]
    for key, equals, value in pairs:
        # These reach the job's script, where PSI/J only puts double quotes around them.
        if not equals or set(key + value) & set('"$`\\\n'):
            raise UsageError(f"write '{key}{equals}{value}' as KEY=VALUE, without quotes")
    return {key: value for key, _, value in pairs}


def _count_gpus(bundle: Path) -> int:
    with zipfile.ZipFile(bundle) as archive:
        return int(json.loads(archive.read(PLAN_FILE))["plan"]["device"] == "cuda")
