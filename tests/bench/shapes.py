"""Simulated cohorts of many shapes: every analysis, every interface, and the largest scale."""

import array
import csv
import math
import subprocess
import time
from dataclasses import dataclass

from timing import HERE, PROGRAMS, ROOT, duration, header, in_c, measure, pairs, row, tool


@dataclass
class Shape:
    rows: int
    items: int
    levels: int  # 0 for continuous items
    classes: int
    confounders: int = 5
    ordinal: bool = False

    def __str__(self):
        kind = f"{self.levels}-level{' ordinal' * self.ordinal}" if self.levels else "continuous"
        return f"{self.rows:,} x {self.items} {kind}, {self.classes} classes"

    @property
    def source(self):
        return f"{self.rows}:{self.items}:{self.levels}:{self.classes}:{self.confounders}"

    @property
    def model(self):
        items = f"y1:y{self.items}"
        kind = {"ordinal": items} if self.ordinal else {} if self.levels else {"continuous": items}
        return dict(items=items, classes=self.classes, **kind)

    @property
    def terms(self):
        return f"c{self.confounders}:c1"


def analyses(shape):
    effect = dict(shape.model, treatment="z", confounders=shape.terms)
    gappy = f"c{shape.confounders}:c2,gappy"
    return {
        "fit alone": ("model", shape.model),
        "with errors": ("fit", dict(shape.model, tables="shares,profiles,means")),
        "fit": ("fit", shape.model),
        "select": ("select", dict(shape.model, classes=f"{shape.classes - 1}-{shape.classes}")),
        "fixed": ("effect", dict(effect, variance="fixed")),
        "effect": ("effect", effect),
        "matched": ("effect", dict(effect, match="true")),
        "imputed": (
            "effect",
            dict(effect, confounders=gappy, missing_confounders="impute", imputations=5),
        ),
        "regress": ("regress", dict(shape.model, covariates=shape.terms)),
        "outcome": ("outcome", dict(shape.model, treatment="z", outcome="outcome")),
    }


WIDE = [
    Shape(500, 5, 2, 2),
    Shape(500, 15, 7, 4, ordinal=True),
    Shape(500, 10, 0, 3),
    Shape(500, 500, 2, 4),
    Shape(500, 40, 3, 20),
    Shape(20_000, 60, 3, 20),
    Shape(20_000, 500, 2, 6),
    Shape(20_000, 10, 0, 5),
    Shape(100_000, 40, 0, 8),
    Shape(1_000_000, 5, 3, 2),
    Shape(1_000_000, 25, 5, 6, ordinal=True),
    Shape(1_000_000, 10, 0, 4),
    Shape(1_000_000, 50, 2, 12),
    Shape(1_000_000, 500, 2, 3),
]


def chosen(shapes, settings):
    return [shape for shape in shapes if settings.only in str(shape)]


def write_columns(shape, path):
    with open(path, "wb") as file:
        subprocess.run([PROGRAMS / "bench_timed", shape.source, "columns"], stdout=file, check=True)


def write_csv(shape, columns_path, path):
    columns = {}
    with open(columns_path, "rb") as file:
        while name := file.readline().decode().strip():
            columns[name] = array.array("d", file.read(8 * shape.rows))
    with open(path, "w", newline="") as file:
        lines = zip(*columns.values(), strict=True)
        csv.writer(file).writerow(columns)
        csv.writer(file).writerows(
            ["" if math.isnan(x) else f"{x:g}" for x in line] for line in lines
        )


def wide(settings):
    header("shape", *analyses(WIDE[0]))
    for shape in chosen(WIDE, settings):
        seeds = 5 if shape.rows <= 1000 else 3
        timings = (
            in_c(
                shape.source,
                analysis,
                seeds,
                settings.patience,
                threads=settings.threads,
                **options,
            )
            for analysis, options in analyses(shape).values()
        )
        row(shape, *(timing.cells()[0] for timing in timings))

    print()
    header("shape", "time", "loglik", "MB", "mclust", "loglik", "MB")
    for shape in chosen([Shape(500, 10, 0, 3), Shape(20_000, 10, 0, 5)], settings):
        columns, path = settings.folder / "columns", settings.folder / "cohort.csv"
        write_columns(shape, columns)
        write_csv(shape, columns, path)
        ours = in_c(shape.source, "model", 3, threads=settings.threads, **shape.model)
        peer = [tool("MCLUST_RSCRIPT", "Rscript"), HERE / "peer.R", "mclust", path, shape.classes]
        row(shape, *ours.cells(), *measure([*peer, 1, 0, 1, 3], settings.patience).cells())


def on_command_line(path, analysis, options, repeats, report):
    words = [f"--{name}={value}" for name, value in zip(*[iter(pairs(options))] * 2, strict=True)]
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        command = [ROOT / "build" / "lca", analysis, path, *words, "--report", report]
        subprocess.run(command, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return duration(sorted(times)[repeats // 2])


def interfaces(settings):
    header("shape", "analysis", "C", "command line, with reading and report", "Python", "Julia")
    for shape in chosen([Shape(500, 12, 3, 3), Shape(1_000_000, 20, 3, 4)], settings):
        columns, path = settings.folder / "columns", settings.folder / "cohort.csv"
        write_columns(shape, columns)
        write_csv(shape, columns, path)
        repeats = 9 if shape.rows <= 1000 else 3
        for name in ["fit", "select", "effect", "regress", "outcome"]:
            analysis, options = analyses(shape)[name]
            options = dict(options, threads=settings.threads)
            call = [columns, shape.rows, analysis, repeats, *pairs(options)]
            row(
                shape,
                name,
                in_c(shape.source, analysis, repeats, **options).cells()[0],
                on_command_line(path, analysis, options, repeats, settings.folder / "report.html"),
                measure([tool("LIBLCA_PYTHON", "python3"), HERE / "timed.py", *call]).cells()[0],
                measure([tool("JULIA", "julia"), HERE / "timed.jl", *call]).cells()[0],
            )


def scale(settings):
    header("job", "threads", "time", "loglik", "MB")
    for shape in chosen([Shape(rows, 30, 4, 5, 10) for rows in (1_000_000, 10_000_000)], settings):
        analysis, options = analyses(shape)["effect"]
        for threads in sorted({1, settings.threads}):
            whole = in_c(shape.source, analysis, 3, threads=threads, **options)
            row(f"effect, {shape}", threads, *whole.cells())
    shape = Shape(2_000_000, 30, 4, 5, 1)
    for threads in sorted({1, settings.threads}) if settings.only in str(shape) else []:
        single = in_c(shape.source, "model", 9, threads=threads, starts=1, **shape.model)
        row(f"one start, {shape}", threads, *single.cells())
