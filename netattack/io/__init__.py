"""Reading and writing network files.

`reader.read_parsed_graph` unpacks an `InputFile` and parses it with a module of `formats`.
`build.build_network_from_graph` turns the resulting `ParsedGraph` into a `Network`. `writers` goes
the other way. A function that takes `notes` appends a sentence for each change or guess that the
user should know of; the list becomes `Network.notes`.
"""
