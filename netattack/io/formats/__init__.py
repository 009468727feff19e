"""The input formats, and the detection of a file's format.

Each format is a module of this package that defines `read_graph(file, options) -> ParsedGraph`,
and an entry in `FORMATS`. The module is imported on first use.
"""

import re
from dataclasses import dataclass
from importlib import import_module

from ..files import InputFile
from ..options import ReadOptions
from ..parsed_graph import ParsedGraph


@dataclass(frozen=True)
class Format:
    """An input format, and how to recognize its files."""

    title: str  # completes "it cannot be read as ..."
    module: str  # the name of its module in this package
    suffixes: tuple[str, ...]
    signature: bytes | None = None  # a pattern in the first bytes; takes priority over a suffix

    def read_graph(self, file: InputFile, options: ReadOptions) -> ParsedGraph:
        with file.wrap_errors(self.title):
            return import_module(f"{__name__}.{self.module}").read_graph(file, options)


# A byte-order mark, then any comments, blank lines and GML's opening keys.
PREAMBLE_PATTERN = rb"\A(\xef\xbb\xbf)?(\s|([%#]|Creator |Version )[^\r\n]*)*+"
# A section heading, or one line of title and then the heading of the vertices.
PAJEK_PATTERN = rb"(\*vertices\s+\d|\*network\s|[^\r\n\"]*+\s++\*vertices( +\d+)+ *[\r\n])"
DELIMITED = Format("a table", "delimited", (".csv", ".tsv", ".txt", ".edges", ".edgelist"))
FORMATS = (
    Format("NumPy arrays", "npz", (".npz", ".npy"), rb"\A(PK\x03\x04|\x93NUMPY)"),
    Format("a MATLAB file", "matlab", (".mat",), rb"\AMATLAB \d\.\d MAT-file"),
    Format(
        "GraphML", "graphml", (".graphml",), PREAMBLE_PATTERN + rb"(<[?!](?s:.*))?<graphml[\s>]"
    ),
    Format("GEXF", "gexf", (".gexf",), PREAMBLE_PATTERN + rb"(<[?!](?s:.*))?<gexf[\s>]"),
    Format("Matrix Market", "matrix_market", (".mtx",), rb"(?i)\A\W*%MatrixMarket"),
    Format("Pajek", "pajek", (".net", ".paj"), rb"(?i)" + PREAMBLE_PATTERN + PAJEK_PATTERN),
    Format("GML", "gml", (".gml",), PREAMBLE_PATTERN + rb"graph\s*\[\s"),
    Format("JSON", "node_link", (".json", ".cyjs"), rb'\A(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{"\d])'),
    Format("an adjacency list", "adjacency_list", (".adjlist", ".sif")),
    Format("LINQS citations", "linqs", (".cites",)),
    DELIMITED,
)
COMMENTS_PATTERN = rb"(?is)(\xef\xbb\xbf)?(\s|(//|#)[^\n]*|/\*.*?\*/)*+"
# For each signature of a format that has no parser, its description in the error message.
UNSUPPORTED_SIGNATURES = {
    COMMENTS_PATTERN
    + rb'(strict\s+)?(di)?graph(\s+("[^"]*"|\w+))?\s*\{(?![\x27}])': "Graphviz DOT",
    COMMENTS_PATTERN + rb"dl[\s,]+(n[rcm]?\s*[= ]\s*\d|format\s*=)": "UCINET DL",
    COMMENTS_PATTERN + rb"nodedef>": "GDF",
    COMMENTS_PATTERN + rb"\*(node|tie) (data|properties)": "Netdraw VNA",
    COMMENTS_PATTERN + rb"\(tlp\s": "a Tulip file",
    COMMENTS_PATTERN + rb"LEDA\.GRAPH": "a LEDA file",
    rb"(c( [^\n]*)?\r?\n)*p (edge|col|sp) \d+ \d": "a DIMACS file",
    rb"\xe2\x9b\xbe gt": "a graph-tool file",
    rb"RD[XA]\d\n|X\n\0\0\0": "R's own data format",
    rb"PAR1\x15|ARROW1\0": "a Parquet or Feather table",
    rb"\x89HDF": "HDF5",
    rb"(?i)\s*<(!doctype html|html)": "a web page",
    rb"\s*<\?xml": "XML, but neither GraphML nor GEXF",
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x80[\x02-\x05]": "a pickle, which could run code and is never opened",
    rb"version https://git-lfs": "a Git LFS pointer, not the file that it stands for",
}
SIGNATURE_BYTES = 4096  # the length of the prefix that is searched for signatures


def detect_format(file: InputFile) -> Format:
    """Return the format of `file` by its signature, or else by its suffix, or else `DELIMITED`.

    Raises `FileError` if it has one of `UNSUPPORTED_SIGNATURES`.
    """
    prefix = file.data[:SIGNATURE_BYTES]
    for file_format in FORMATS:
        if file_format.signature and re.search(file_format.signature, prefix):
            return file_format
    for signature, description in UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, prefix):
            raise file.make_error(
                f"this is {description}. Export the network as GraphML or a CSV edge list."
            )
    for file_format in FORMATS:
        if file.suffix in file_format.suffixes:
            return file_format
    return DELIMITED
