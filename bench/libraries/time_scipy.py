"""Times one expression as lib/measure.js would, prints the median in ms, and writes its values as float64."""

import json
import statistics
import sys
import time

import numpy as np
from scipy import sparse, special

job = json.loads(sys.argv[1])
inputs = [np.fromfile(file["path"], file["dtype"]).reshape(file["shape"]) for file in job["files"]]


def csr(shape, indptr, indices, values):
    return sparse.csr_array((values, indices, indptr), shape=tuple(shape))


scope = {"np": np, "sparse": sparse, "special": special, "csr": csr, "inputs": inputs}
exec(job["setup"], scope)
run = eval("lambda: " + job["timed"], scope)


def samples(seconds):
    times, end = [], time.perf_counter() + seconds
    while len(times) < 5 or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return times


samples(0.3)
print(1000 * statistics.median(samples(0.7)))
result = run()
parts = result if isinstance(result, tuple) else [result]
flat = [np.ravel(part.sorted_indices().data if sparse.issparse(part) else part) for part in parts]
np.concatenate(flat).astype("float64").tofile(job["result"])
