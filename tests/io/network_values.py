"""A network's content as built-in Python values, to compare with what a test expects."""


def get_links(network):
    """Return the set of links, each as its sorted endpoint names, such as "a-b"."""
    return {"-".join(sorted([network.names[u], network.names[v]])) for u, v in network.links}


def get_classes(network):
    """Return the class name of each node that has one, by node name."""
    if network.labels is None:
        return {}
    pairs = zip(network.names, network.labels, strict=True)
    return {name: network.class_names[label] for name, label in pairs if label >= 0}


def join_notes(network):
    return " ".join(network.notes)
