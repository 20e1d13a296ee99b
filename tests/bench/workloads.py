"""The fixed workloads, beside the peers."""

import subprocess
from dataclasses import dataclass

from timing import HERE, PROGRAMS, duration, header, in_c, measure, row, tool

SEEDS = 10


@dataclass
class Job:
    file: str
    items: int
    classes: str
    starts: int
    samples: int = 0

    @property
    def name(self):
        return f"{self.file} {self.classes}"

    def ours(self, settings):
        options = dict(items=f"y1:y{self.items}", classes=self.classes, starts=self.starts)
        if "-" in self.classes:
            options.update(tables="fit", blrt=self.samples)
        analysis = "select" if "-" in self.classes else "model"
        path = settings.folder / f"{self.file}.csv"
        return in_c(path, analysis, SEEDS, threads=settings.threads, **options)

    def theirs(self, peer, settings, seeds=SEEDS):
        script = {
            "stepmix": [tool("STEPMIX_PYTHON", "python3"), HERE / "peer.py"],
            "polca": [tool("POLCA_PYTHON", "python3"), HERE / "peer.py"],
        }.get(peer, [tool("RSCRIPT", "Rscript"), HERE / "peer.R"])
        job = [self.classes.replace("-", ":"), self.starts, self.samples, settings.threads, seeds]
        return measure(
            [*script, peer, settings.folder / f"{self.file}.csv", *job], settings.patience
        )


JOBS = [
    Job("small", 6, "3", 20),
    Job("sweep", 5, "1-8", 10),
    Job("questionnaire", 30, "5", 20),
    Job("questionnaire", 30, "8", 20),
    Job("registry", 40, "8", 4),
    Job("blrt", 6, "2-3", 5, samples=100),
]
BOOTSTRAP = Job("bootstrap", 6, "3", 1, samples=100)
COLUMNS = ["time", "loglik", "MB"]


def ratio(ours, theirs, settings):
    if theirs.runs:
        return f"{theirs.seconds / ours.seconds:.0f}"
    return f"over {settings.patience / ours.seconds:.0f}" if theirs.note.startswith("over") else ""


def chosen(jobs, settings):
    return [job for job in jobs if settings.only in job.name]


def compare(job, ours, peer, settings, seeds=SEEDS):
    theirs = job.theirs(peer, settings, seeds)
    row(
        job.name,
        *ours.cells(),
        peer,
        len(theirs.runs),
        *theirs.cells(),
        ratio(ours, theirs, settings),
    )


def against_peers(settings):
    header("workload", *COLUMNS, "peer", "seeds", *COLUMNS, "ratio")
    for job in chosen(JOBS, settings):
        compare(job, job.ours(settings), "poLCAParallel", settings)
    for job in chosen([BOOTSTRAP], settings):
        options = dict(items="y1:y6", classes=3, treatment="z", starts=1, assignment="modal")
        options.update(variance="bootstrap", resamples=job.samples, threads=settings.threads)
        ours = in_c(settings.folder / "bootstrap.csv", "effect", SEEDS, **options)
        compare(job, ours, "stepmix", settings, seeds=3)


def other_peers(settings):
    header("workload", *COLUMNS, "peer", "seeds", *COLUMNS, "ratio")
    for job in chosen(JOBS[:-1], settings):
        for peer in ["poLCA", "polca", "stepmix"]:
            compare(job, job.ours(settings), peer, settings, seeds=1)


# The best log-likelihoods that any run has reached.
OPTIMA = [
    ("sweep", "y1:y5", {6: -4823.657, 7: -4817.311, 8: -4811.498}),
    (
        "bfi",
        "A1:O5",
        {6: -103920.754, 7: -103444.623, 8: -103039.971, 9: -102675.727, 10: -102301.676},
    ),
    ("questionnaire", "y1:y30", {8: -177864.275}),
]


def optima(settings):
    header(
        "data", "best known", "reached", "median", "worst", "time", "peer's starts", "peer's best"
    )
    for file, items, known in OPTIMA:
        for classes, recorded in known.items():
            if settings.only not in f"{file} {classes}":
                continue
            path = settings.folder / f"{file}.csv"
            ours = in_c(path, "model", 20, items=items, classes=classes, threads=settings.threads)
            values = [run[1] for run in ours.runs]
            best = max(recorded, *values)
            # The peer gets our time or more: it cannot do less than a start for each thread.
            peer = Job(file, 0, str(classes), settings.threads).theirs("poLCAParallel", settings, 3)
            spent, kept = 0, []
            for run in peer.runs:
                if spent < ours.seconds:
                    kept.append(run[1])
                spent += run[0]
            row(
                f"{file} {classes}",
                f"{best:.3f}",
                f"{sum(value > best - 0.01 for value in values)} of {len(values)}",
                f"{ours.median(1):.3f}",
                f"{min(values):.3f}",
                duration(ours.seconds),
                settings.threads * len(kept),
                f"{max(kept):.3f}" if kept else peer.note,
            )


def cost_of_a_pass(settings):
    header("workload", "patterns", "blocks", "single", "double", "logarithms", "limit, double")
    for file, items in [("questionnaire", "y1:y30"), ("registry", "y1:y40")]:
        command = [PROGRAMS / "bench_pass", settings.folder / f"{file}.csv", items, "8"]
        patterns, blocks, *seconds = subprocess.check_output(command, text=True).split()
        row(f"{file} 8", patterns, blocks, *(duration(float(each)) for each in seconds))
