"""Checks the files that io-scipy.test.js wrote in this folder, and writes others for it to read."""

import csv
import json
import zipfile

import numpy as np
import scipy.io
import scipy.sparse as sp

FLOATS = [0.1, 0, np.nan, -np.inf, np.inf, 1e-45, -1 / 3, 7.038531e-26]
ELEMENTS = {
    "bool": [1, 0, 0, 1, 1, 0, 0, 0],
    "uint8": [255, 0, 1, 2, 3, 4, 5, 0],
    "int32": [-(2**31), 0, 1, 2, 3, 4, 5, 0],
    "uint32": [2**32 - 1, 0, 1, 2, 3, 4, 5, 0],
    "int64": [2**53 + 1, 0, -(2**63), 2, 3, 4, 5, 0],
    "float32": FLOATS,
    "float64": FLOATS,
}
ARRAYS = {dtype: np.array(elements, dtype).reshape(2, 4) for dtype, elements in ELEMENTS.items()}
CODES = {"BOOL": "?", "U8": "u1", "I32": "<i4", "U32": "<u4", "I64": "<i8", "F32": "<f4", "F64": "<f8"}


def check(found, wanted):
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), (found, wanted)
    np.testing.assert_array_equal(found, wanted)


def read_safetensor(path, name):
    data = open(path, "rb").read()
    start = 8 + int.from_bytes(data[:8], "little")
    entry = json.loads(data[8:start])[name]
    return np.frombuffer(data[start:][slice(*entry["data_offsets"])], CODES[entry["dtype"]]).reshape(entry["shape"])


def read_svmlight(path, parse, like):
    x = np.zeros_like(like)
    for row, line in enumerate(open(path)):
        label, *pairs = line.split()
        assert int(label) == [1, -1][row]
        for index, value in (pair.split(":") for pair in pairs):
            x[row, int(index) - 1] = parse(value)
    return x


for dtype, x in ARRAYS.items():
    parse = float if x.dtype.kind == "f" else int
    check(np.load(f"{dtype}.npy"), x)
    check(np.load("plain.npz")[dtype], x)
    check(np.load("compressed.npz")[dtype], x)
    check(read_safetensor("all.safetensors", dtype), x)
    check(scipy.io.mmread(f"{dtype}.mtx").astype(dtype), x)
    check(scipy.io.mmread(f"{dtype}.coo.mtx").toarray().astype(dtype), x)
    check(read_svmlight(f"{dtype}.svm", parse, x), x)
    check(np.loadtxt(f"{dtype}.csv", parse, delimiter=",", skiprows=1, encoding="utf8").astype(dtype), x)
    assert next(csv.reader(open(f"{dtype}.csv", encoding="utf8"))) == ["a", "b,c", 'd"', "é"]
    for form in ["csr", "csc", "coo"]:
        matrix = sp.load_npz(f"{dtype}.{form}.npz")
        assert matrix.format == form
        check(matrix.toarray(), x)
        sp.save_npz(f"their.{dtype}.{form}.npz", sp.coo_matrix(x).asformat(form))

    sp.save_npz(f"their.{dtype}.bsr.npz", sp.bsr_matrix(x, blocksize=(2, 2)))
    sp.save_npz(f"their.{dtype}.dia.npz", sp.dia_matrix(x))
    for version, layout in enumerate([x, np.asfortranarray(x), x.astype(x.dtype.newbyteorder(">"))], 1):
        with open(f"their.{dtype}.{version}.npy", "wb") as file:
            np.lib.format.write_array(file, layout, (version, 0))
    with open(f"their.{dtype}.csv", "w", newline="") as file:
        csv.writer(file).writerows([list("abcd"), *x.tolist()])

np.savez("their.plain.npz", **ARRAYS)
np.savez_compressed("their.compressed.npz", **ARRAYS)
# With these limits, a small archive is laid out as one of more than 4 GiB is.
zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 1
np.savez("their.zip64.npz", **ARRAYS)

scipy.io.mmwrite("their.mtx", ARRAYS["float64"], precision=17)
scipy.io.mmwrite("their.coo.mtx", sp.coo_matrix(ARRAYS["float64"]), precision=17)
np.savetxt("their.txt", ARRAYS["float64"], header="a b c d")

bits, narrow = np.arange(2**16, dtype="uint16"), {}
for dtype, wide in {"int8": "i4", "int16": "i4", "uint16": "i4", "uint64": "i8", "float16": "f4"}.items():
    narrow[dtype] = bits.view(dtype) if dtype != "uint64" else np.array([0, 2**63 - 1], dtype)
    narrow[f"wide {dtype}"] = narrow[dtype].astype(wide)
np.savez("their.narrow.npz", **narrow)
