"""Turns results into the table of docs/reference/networks.md, and into a line of JSON."""

import json


def megabytes(key, digits):
    return lambda result: f"{result[key] / 1e6:.{digits}f}" if key in result else "-"


def over_bound(result):
    return result["estimate_ns"] / result["bound_ns"]


def error(result):
    parts = [] if result["status"] == "ran" else [result["status"]]
    if result.get("error") is not None:
        parts.append(f"{result['error']:.0e}".replace("e-0", "e-") if result["error"] else "0")
    if result.get("steps") is not None:
        parts.append(f"{result['steps']} step{'' if result['steps'] == 1 else 's'}")
    return ", ".join(parts)


COLUMNS = {
    "Jobs": lambda result: str(result.get("jobs", "-")),
    "Estimate, ms": lambda r: f"{r['estimate_ns'] / 1e6:.3g}" if "estimate_ns" in r else "-",
    "Over its bound": lambda r: f"{over_bound(r):.1f}" if "estimate_ns" in r else "-",
    "Container, MB": megabytes("container_bytes", 2),
    "GPU memory, MB": megabytes("gpu_bytes", 1),
    "Error": error,
    "CPU to record, s": lambda r: f"{r['cpu_seconds']:.0f}" if "cpu_seconds" in r else "-",
    "Memory to record, MB": megabytes("peak_bytes", 0),
}


def status(results):
    """A network has run once it has on every GPU."""
    found = {result["status"] for result in results}
    return next(worst for worst in ("failed", "not-run", "ran") if worst in found)


def table(networks, gpus, results):
    """`results` has a list for each network's name, in the order of the GPUs."""
    rows = [["Network", "What", "Weights", *COLUMNS], ["---"] * (3 + len(COLUMNS))]
    for network in networks:
        found = results[network.name]
        if any(result["status"] != "not-run" for result in found):
            # Figures that are the same on every GPU are given once.
            figures = [[show(result) for result in found] for show in COLUMNS.values()]
            cells = [" / ".join(each) if len(set(each)) > 1 else each[0] for each in figures]
            rows.append([network.name, network.about, network.weights, *cells])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([f"Where figures differ, they are for {' / '.join(gpus)}.", "", *lines])


def summary(results):
    return json.dumps({name: status(found) for name, found in results.items()}, sort_keys=True)
