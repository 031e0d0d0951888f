"""The Python interface."""

from statistics import geometric_mean

from benchmarks.measure import python, r, row, scikit_rmt

SHAPES = [(100, 20), (400, 200), (2000, 1000), (200, 2000)]
# Shapes that have no aim.
OTHER_SHAPES = [(700, 90), (60, 5000)]


def _directions(n, p, replicates, **keys):
    keys |= {"samples": n, "dimension": p, "replicates": replicates, "cores": 1}
    return python("simulate", statistic="eigenvalue_mean", kind="principal_directions", **keys)


def simulations(_):
    """Times are for one replicate, and ours include the summary."""
    for (n, p), aim in zip(
        SHAPES + OTHER_SHAPES, ["100×", "200×", "1,000×", "500×", "", ""], strict=True
    ):
        peers = [python("scikit_learn_loop", n=n, p=p, spikes=[3]), r("SimDesign", n, p)]
        yield row(
            "Directions, one spike",
            f"{n} × {p}",
            _directions(n, p, 10_000, covariance={"spikes": [3]}),
            peers,
            aim,
        )
    ours = _directions(2 * 10**6, 10**6, 2000, covariance={"spikes": [3]})
    yield row("Directions, one spike", "2,000,000 × 1,000,000", ours, aim="0.5 ms")
    for (n, p), aim in zip([*SHAPES[1:3], OTHER_SHAPES[0]], ["10×", "50×", ""], strict=True):
        peers = [python("scikit_learn_loop", n=n, p=p, spikes=[10, 5, 3])]
        yield row(
            "Directions, three spikes",
            f"{n} × {p}",
            _directions(n, p, 1024, covariance={"spikes": [10, 5, 3]}),
            peers,
            aim,
        )
    shapes = [*SHAPES, *OTHER_SHAPES, (1700, 750)]
    for (n, p), aim in zip(shapes, ["4×", "2×", "1.5×", "1.5×", "", "", ""], strict=True):
        replicates = 2 ** (10**8 // (n * p + 20_000)).bit_length() // 2
        ours = _directions(n, p, replicates, covariance={"spikes": [3]}, distribution="uniform")
        peers = [python("scikit_learn_loop", n=n, p=p, spikes=[3], uniform=True)]
        yield row("Directions, uniform data", f"{n} × {p}", ours, peers, aim)
    ours = _directions(100_000, 20, 4096, covariance={"ar1": 0.7}, components=1)
    yield row(
        "Directions, AR(1)",
        "100,000 × 20",
        ours,
        [python("scikit_learn_loop", n=100_000, p=20, ar1=0.7)],
    )
    for (n, p), aim in zip(SHAPES + OTHER_SHAPES, ["2×", "2×", "10×", "2×", "", ""], strict=True):
        keys = {"samples": n, "dimension": p, "replicates": 4096, "cores": 1}
        ours = python("simulate", statistic="largest_mean", kind="eigenvalue_spread", **keys)
        yield row(
            "Eigenvalue spread", f"{n} × {p}", ours, [scikit_rmt(n, p), r("rWishart", n, p)], aim
        )
    for d, replicates in [(10, 2**22), (1000, 2**16), (10**6, 64)]:
        keys = {
            "statistic": "norm_mean",
            "kind": "norm_concentration",
            "dimension": d,
            "replicates": replicates,
        }
        peer = python("generator_alone", d=d, replicates=replicates)
        yield row("Norms", f"d = {d:,}", python("simulate", cores=1, **keys), [peer], "0.83×")
        peer = python("one_liner", d=d, replicates=replicates)
        yield row(
            "Norms, two cores", f"d = {d:,}", python("simulate", cores=2, **keys), [peer], "2×"
        )


def own_studies(_):
    """Times are for one replicate, and ours include the trial and the summary."""
    for n, p, aim in [(40, 20, "2×"), (150, 60, "")]:
        ours, work = python("ledoit_wolf", n=n, p=p), "Ledoit-Wolf"
        yield row(work, f"{n} × {p}", ours, [r("SimDesign_shrinkage", n, p)], aim)
        yield row(work, f"{n} × {p}", ours, [python("ledoit_wolf_loop", n=n, p=p)])
    yield row("Three functions that do nothing", "", python("idle_functions"), aim="60 µs")
    peer = python("idle_methods", n=1000, p=100, methods=1)._replace(name="itself with one")
    yield row(
        "Five methods that do nothing",
        "1000 × 100",
        python("idle_methods", n=1000, p=100, methods=5),
        [peer],
    )
    for n, p, aim in [(100, 400, "3×"), (100, 100_000, "200×"), (700, 45, ""), (12, 7, "")]:
        ours, peer = (python(name, n=n, p=p) for name in ("own_measure", "eigenvalue_loop"))
        yield row("A measure of `eigenvalues`", f"{n} × {p:,}", ours, [peer], aim)
    keys = {"samples": 180, "dimension": 36, "covariance": {"factors": 6, "loading": 0.5}}
    keys |= {"kind": "component_count", "method": "parallel", "replicates": 1000, "cores": 1}
    ours = python("simulate", statistic="count_mean", **keys)
    yield row("Parallel analysis", "180 × 36", ours, [r("fa.parallel_loop", 180, 36)])


def tables(scratch):
    gains = []
    shapes = [(150, 4, None), (8760, 134, None), (200_000, 100, None), (3000, 1000, None)]
    shapes += [(200, 20_000, None), (200, 20_000, 10), (3000, 3000, 10)]
    for n, p, k, factors in [(*shape, 12) for shape in shapes] + [
        (3000, 3000, 10, 0),
        (50_000, 400, 3, 12),
        (900, 6000, 2, 12),
    ]:
        ours, peer = (
            python(name, n=n, p=p, k=k, factors=factors) for name in ("pca", "scikit_learn_pca")
        )
        gains.append(peer.seconds / ours.seconds)
        work = "`pca`" + (f", {k} components" if k else "") + ("" if factors else " of pure noise")
        yield row(work, f"{n:,} × {p:,}", ours, [peer], "0.85×")
    mean = geometric_mean(gains[:7])
    yield f"| `pca`, geometric mean of the first seven | | | | | | | {mean:.2f}× | 2× | |"
    path = str(scratch / "table.csv")
    for n, p in [(400, 200), (8760, 134), (87_600, 134)]:
        python("save_table", path=path, n=n, p=p)
        peers = [r("fa.parallel", path)] if n < 10_000 else []
        yield row(
            "`assess`", f"{n:,} × {p}", python("assess", path=path), peers, "10×" if peers else ""
        )
    for n, p in [(160, 50), (60, 2000), (5000, 80)]:
        peers = [python("bootstrap_loadings", n=n, p=p)]
        for work, whole in [
            ("Loading intervals alone", False),
            ("`analyze`, whole", True),
        ]:
            ours = python("loading_intervals", n=n, p=p, whole=whole)
            yield row(work, f"{n:,} × {p:,}", ours, peers, "" if whole else "10×")
    for p in (10, 100, 1000, 10**6):
        yield row(
            "`plan`", f"p = {p:,}", python("plan", dimension=p, spike=3, probability=0.9), aim="2 s"
        )


def reading(scratch):
    path = str(scratch / "table.csv")
    for save, n, p, aim in [
        ("save_table", 400, 200, ""),
        ("save_table", 8760, 134, "0.5×"),
        ("save_table", 87_600, 134, "0.5×"),
        ("save_table", 876_000, 134, "0.5×"),
        ("save_table", 200, 20_000, "2×"),
        ("save_table", 200, 200_000, "2×"),
        ("save_table", 1_000_000, 8, ""),
        ("save_table", 41_000, 370, ""),
        ("save_table", 70, 53_000, ""),
        ("save_survey", 150_000, 45, ""),
    ]:
        python(save, path=path, n=n, p=p)
        ours, peer = (python("read", path=path, peer=peer) for peer in (False, True))
        work = "`read_table`" + ", ratings with text and gaps" * (save == "save_survey")
        yield row(work, f"{n:,} × {p:,}", ours, [peer], aim)
