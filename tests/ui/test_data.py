"""The Data page: uploads, questions, node tables, features, splits and attacked copies."""

import re
from typing import ClassVar
from unittest.mock import patch

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from tests.ui.app_session import SEQUENCES, AppSession, PageMachine

NETWORK_UPLOADER = "Network file"
NODE_TABLE_UPLOADER = "Node table (optional)"
CLUB_CSV = "Source,Target\na,b\nb,c\nc,a\nc,d\nd,e\ne,f\nf,d\ny,z\n"
TWO_CLASS_TABLE = "Id,Class,town\na,red,x\nb,red,x\nc,red,y\nd,blue,y\ne,blue,z\nf,blue,z\n"
FOUR_CLASS_TABLE = "Id,Group\na,1\nb,1\nc,2\nd,2\ne,3\nf,3\ny,4\nz,4\n"
UNKNOWN_NODES_TABLE = "Id,Class\nq,1\nr,2\n"
NUMERIC_TABLE = "Id,Class,age,floor,code\n" + "".join(
    f"{name},{'red' if index < 4 else 'blue'},{20 + index},{index % 2},{int(index < 4)}\n"
    for index, name in enumerate("abcdefyz")
)
SIGNED_CSV = "Source,Target,Weight\na,b,2\nb,c,-3\nc,d,1\nd,a,4\n"
TALK_CSV = (
    "start,end,speaker,listener\n0.5,1.5,11,12\n1.5,2.5,12,13\n2.5,3.5,13,14\n4.5,5.5,14,15\n"
)
NETWORK_FILES = {
    "club.csv": CLUB_CSV,
    "path.csv": "Source,Target\na,b\nb,c\nc,d\n",
    "empty.csv": " ",
    "signed.csv": SIGNED_CSV,
    "talk.csv": TALK_CSV,
}
FEATURE_PILLS = "Columns of numbers: choose any to use as features"


def make_ring_csv(node_count):
    links = (f"{node},{(node + 1) % node_count}\n" for node in range(node_count))
    return "Source,Target\n" + "".join(links)


def make_class_table(node_count, class_count):
    return "Id,Class\n" + "".join(f"{node},c{node % class_count}\n" for node in range(node_count))


def get_network(session):
    return session.app.session_state["settings"]["data"].network


def list_answers(session):
    return [button for button in session.app.button if (button.key or "").startswith("answer_")]


def get_column_roles(session):
    role_row = re.search('<tr class="roles">(.*?)</tr>', session.get_text())[1]
    return re.findall(">([^<]+)</th>", role_row)


def get_counts(session):
    return {metric.label: int(metric.value) for metric in session.app.metric}


def get_network_options(session):
    return session.get_widgets()["Network"].options


class DataMachine(PageMachine):
    page = "data"
    initial_query: ClassVar = {"network": "karate"}
    button_prefixes = "Generate", "Remove table", "Discard", "Join it anyway", "Forget my choices"
    widget_strategies: ClassVar = {
        "Network": st.sampled_from(["Dolphins", "Karate club"]),
        "Largest component only": st.booleans(),
        "Communities": st.integers(2, 4),
        "Mixing": st.sampled_from([0.0, 0.15]),
    }
    network_count = 0

    def take_snapshot(self, session):
        """Omit the network picker, which numbers the duplicate titles in this session."""
        return session.take_snapshot()[1:]

    @rule(name=st.sampled_from(sorted(NETWORK_FILES)))
    def upload_network(self, name):
        self.open_tab("upload")
        self.session.upload_file(NETWORK_UPLOADER, name, NETWORK_FILES[name])

    @rule(text=st.sampled_from([TWO_CLASS_TABLE, NUMERIC_TABLE, UNKNOWN_NODES_TABLE]))
    def upload_node_table(self, text):
        self.open_tab("upload")
        self.session.upload_file(NODE_TABLE_UPLOADER, "nodes.csv", text)

    @rule(text=st.sampled_from(["", "Ann, Bob\nBob, Cy", SIGNED_CSV]))
    def type_links(self, text):
        self.open_tab("type")
        self.session.set_widget("Links", text)
        self.session.click_button("Use these links")
        self.session.set_widget("Links", "")  # the URL does not hold the text

    @precondition(lambda self: list_answers(self.session))
    @rule(data=st.data())
    def answer_question(self, data):
        answers = list_answers(self.session)
        answers[data.draw(st.integers(0, len(answers) - 1))].click()
        self.session.wait_until_idle()
        assert not list_answers(self.session)
        assert self.shows_upload()

    @precondition(lambda self: "The first row is" in self.session.get_widgets())
    @rule(choice=st.sampled_from(["Column names", "Data"]))
    def override_header(self, choice):
        self.session.set_widget("The first row is", choice)

    @precondition(lambda self: FEATURE_PILLS in self.session.get_widgets())
    @rule(columns=st.sampled_from([[], ["age"]]))
    def choose_features(self, columns):
        self.session.set_widget(FEATURE_PILLS, columns)
        assert get_counts(self.session)["Features"] == len(columns)

    @rule(tab=st.just("generate"))
    def open_tab(self, tab):
        self.session.navigate_history(self.session.query | {"source": tab})

    @rule(data=st.data())
    def choose_classes(self, data):
        choices = self.session.get_widgets()["Classes from"].options
        self.session.set_widget("Classes from", data.draw(st.sampled_from(choices)))

    @invariant()
    def check_no_network_is_dropped(self):
        assert len(get_network_options(self.session)) >= self.network_count
        self.network_count = len(get_network_options(self.session))


TestData = DataMachine.TestCase
TestData.settings = SEQUENCES


@pytest.fixture
def session():
    """A session with an uploaded network and node table, and classes from the column `town`."""
    session = AppSession("data")
    session.upload_file(NETWORK_UPLOADER, "club.csv", CLUB_CSV)
    session.upload_file(NODE_TABLE_UPLOADER, "parties.csv", TWO_CLASS_TABLE)
    session.set_widget("Classes from", "Attribute: town")
    assert get_counts(session)["Classes"] == 3
    return session


def test_new_node_table_replaces_the_classes(session):
    session.upload_file(NODE_TABLE_UPLOADER, "teams.csv", FOUR_CLASS_TABLE)
    assert get_counts(session)["Classes"] == 4
    session.click_button("Remove table")
    assert get_counts(session)["Classes"] == 0


def test_unreadable_node_table_keeps_the_previous_classes(session):
    expected = session.take_snapshot()
    session.upload_file(NODE_TABLE_UPLOADER, "blank.csv", " ")
    assert "blank.csv: it is empty" in session.get_text().replace("\u2060", "")
    session.click_button("Discard")
    assert not session.app.error
    assert session.take_snapshot() == expected


@pytest.mark.parametrize("second_node_count", [20, 5, 19, 21])
def test_second_datasets_node_table_waits_for_its_network(second_node_count):
    session = AppSession("data")
    session.upload_file(NETWORK_UPLOADER, "first.csv", make_ring_csv(20))
    session.upload_file(NODE_TABLE_UPLOADER, "nodes.csv", make_class_table(20, 2))
    first_network = get_network(session)
    session.upload_file(NODE_TABLE_UPLOADER, "nodes.csv", make_class_table(second_node_count, 3))
    assert get_network(session) is first_network
    assert "nodes.csv is waiting" in session.get_text()
    session.upload_file(NETWORK_UPLOADER, "second.csv", make_ring_csv(second_node_count))
    assert (get_counts(session)["Nodes"], get_counts(session)["Classes"]) == (second_node_count, 3)
    session.set_widget("Network", "Yours: first.csv")
    assert get_network(session) is first_network


def test_waiting_node_table_can_be_joined_anyway(session):
    session.upload_file(NODE_TABLE_UPLOADER, "few.csv", "Id,Class\na,1\nb,1\nc,2\nq,2\n")
    assert "It lists 4 nodes; club.csv has 8. They have 3 in common." in session.get_text()
    session.click_button("Join it anyway")
    assert (get_counts(session)["Nodes"], get_counts(session)["Classes"]) == (9, 2)


def test_second_network_is_listed_without_the_previous_node_table(session):
    expected = session.take_snapshot()
    session.upload_file(NETWORK_UPLOADER, "club.csv", NETWORK_FILES["path.csv"])
    assert (get_counts(session)["Nodes"], get_counts(session)["Classes"]) == (4, 0)
    assert get_network_options(session)[-2:] == ["Yours: club.csv", "Yours: club.csv (2)"]
    session.set_widget("Network", "Yours: club.csv")
    assert session.take_snapshot() == expected
    session.click_button("Remove from the list")
    session.set_widget("Network", "Yours: club.csv")
    assert get_counts(session)["Nodes"] == 4


def test_uploads_and_options_persist_across_pages(session):
    expected = session.take_snapshot()
    session.navigate_to("learn")
    session.navigate_to("data")
    assert session.take_snapshot() == expected
    assert "Joined: parties.csv" in session.get_text()


def test_node_table_can_be_uploaded_before_its_network():
    session = AppSession("data")
    session.upload_file(NODE_TABLE_UPLOADER, "teams.csv", FOUR_CLASS_TABLE)
    session.upload_file(NETWORK_UPLOADER, "club.csv", CLUB_CSV)
    assert get_counts(session)["Classes"] == 4


@pytest.mark.parametrize(
    ("text", "roles", "answer", "link_count"),
    [
        (SIGNED_CSV, ["From", "To", "Weight"], "Keep the positive links", 3),
        (SIGNED_CSV, ["From", "To", "Weight"], "Keep all links", 4),
        (TALK_CSV, ["Not used", "Not used", "From", "To"], "speaker and listener", 4),
        ("Eve,Fay\nAnn,Bob\nBob,Cy\nCy,Ann\n", ["From", "To"], "A link", 4),
    ],
)
def test_question_changes_nothing_until_it_is_answered(text, roles, answer, link_count):
    session = AppSession("data")
    session.upload_file(NETWORK_UPLOADER, "links.csv", text)
    assert get_counts(session)["Nodes"] == 62
    assert get_column_roles(session) == roles
    question = re.search('role="status"[^>]*>(.*?)</p>', session.get_text())[1]
    assert question.startswith("links.csv") and not re.search("=|--", question)
    session.click_button(answer)
    assert get_counts(session)["Links"] == link_count
    assert not list_answers(session)


def test_node_table_waits_for_the_answer_about_its_network(session):
    first_network = get_network(session)
    session.upload_file(NETWORK_UPLOADER, "signed.csv", SIGNED_CSV + "e,f,1\ny,z,1\n")
    session.upload_file(NODE_TABLE_UPLOADER, "teams.csv", FOUR_CLASS_TABLE)
    assert get_network(session) is first_network
    session.click_button("Keep all links")
    assert (get_network(session).title, get_counts(session)["Classes"]) == ("signed.csv", 4)


def test_question_about_a_node_table_shows_the_rows_of_that_table():
    session = AppSession("data")
    session.upload_file(NETWORK_UPLOADER, "ring.csv", make_ring_csv(4))
    session.upload_file(NODE_TABLE_UPLOADER, "t.csv", "class,age\nx,31\nx,32\ny,33\ny,34\n")
    assert get_column_roles(session) == ["Attribute", "Attribute"]
    session.click_button("Rows in node order")
    assert get_network(session).labels.tolist() == [0, 0, 1, 1]


def test_encoding_can_be_chosen_after_a_refusal():
    session = AppSession("data")
    data = "Source,Target\nZoë,Al\nAl,Bo\n".encode("cp1252")
    session.set_widget(NETWORK_UPLOADER, ("links.csv", data, "text/csv"))
    session.set_widget("Text encoding", "Western European (Windows)")
    assert get_network(session).names == ("Zoë", "Al", "Bo")


def test_truncated_workbook_is_called_damaged():
    session = AppSession("data")
    session.set_widget(NETWORK_UPLOADER, ("links.xlsx", b"PK\3\4" + bytes(100), "text/csv"))
    assert "Damaged or incomplete" in session.get_text()
    assert "Text encoding" not in session.get_widgets()


def test_typed_links_are_loaded_and_stay_in_their_box():
    session = AppSession("data", source="type")
    session.set_widget("Links", "Ann Lee, Bob\nBob, Cy\nCy, Di")
    session.set_widget("Classes (optional)", "Ann Lee, red\nBob, red\nCy, blue\nDi, blue")
    session.click_button("Use these links")
    network = get_network(session)
    assert (network.names, network.n_links) == (("Ann Lee", "Bob", "Cy", "Di"), 3)
    assert [network.class_names[label] for label in network.labels] == 2 * ["red"] + 2 * ["blue"]
    session.navigate_to("learn")
    session.navigate_to("data")
    assert session.get_widgets()["Links"].value == "Ann Lee, Bob\nBob, Cy\nCy, Di"


def test_numeric_columns_are_features_only_once_chosen(session):
    session.upload_file(NODE_TABLE_UPLOADER, "people.csv", NUMERIC_TABLE)
    assert get_counts(session)["Features"] == 0
    assert session.get_widgets()[FEATURE_PILLS].options == ["age", "floor"]  # `code` is the class
    session.set_widget(FEATURE_PILLS, ["age", "floor"])
    assert get_counts(session)["Features"] == 2
    session.set_widget("Classes from", "Attribute: floor")
    assert get_network(session).features.sum() == sum(range(20, 28))


def test_column_of_names_is_refused_as_the_class(session):
    session.upload_file(NODE_TABLE_UPLOADER, "people.csv", NUMERIC_TABLE)
    session.set_widget("Classes from", "Attribute: age")
    assert "cannot be the class" in session.get_text()
    assert session.get_widgets()["Classes from"].value == "Attribute: Class"


def test_names_come_from_a_name_column_or_from_the_selected_column():
    session = AppSession("data")
    session.upload_file(NETWORK_UPLOADER, "pupils.csv", "Source,Target\n1,2\n2,3\n3,4\n")
    table = "Id,Student name,Desk,Class\n1,Ann,a1,x\n2,Bob,a2,x\n3,Cy,b1,y\n4,Di,b2,y\n"
    session.upload_file(NODE_TABLE_UPLOADER, "nodes.csv", table)
    for choice, name in (
        ("Attribute: Student name", "Ann"),
        ("Attribute: Desk", "a1"),
        ("The ids", "1"),
    ):
        if name == "Ann":  # the default
            assert session.get_widgets()["Names from"].value == choice
        session.set_widget("Names from", choice)
        assert get_network(session).names[0] == name


@pytest.mark.parametrize(
    ("name", "text"), [("team.dot", "digraph { a -> b; }"), ("cut.csv", "Source,Target\na,b\nc\n")]
)
def test_node_table_joins_the_current_network_after_a_rejected_network_file(session, name, text):
    session.upload_file(NETWORK_UPLOADER, name, text)
    assert session.app.error
    session.upload_file(NODE_TABLE_UPLOADER, "teams.csv", FOUR_CLASS_TABLE)
    assert get_counts(session)["Classes"] == 4


def test_split_persists_across_class_changes_and_can_be_removed(session):
    session.upload_file("Split (optional)", "s.json", '{"train": ["a", "f"], "val": ["b"]}')
    session.upload_file(NODE_TABLE_UPLOADER, "teams.csv", FOUR_CLASS_TABLE)
    session.set_widget("Largest component only", True)
    assert "2 training, 1 validation and 3 test nodes" in session.get_text()
    session.click_button("Remove split")
    assert "training" not in session.get_text()


def test_pair_can_be_uploaded_in_any_order_and_opens_on_the_attack_page():
    session = AppSession("data", source="pair")
    session.upload_file("Attacked network", "after.csv", CLUB_CSV.replace("y,z\n", "a,e\na,f\n"))
    assert "do not match" in session.app.warning[0].value
    session.upload_file("Clean network", "club.csv", CLUB_CSV)
    session.set_widget("Classes from", "Detected communities")
    assert "2 flips: 2 added" in session.get_text()
    assert session.get_widgets()["Target"].options == ["a (2 flips)"]
    with patch("streamlit.switch_page") as switch_page:
        session.click_button("Step through it")
    query = switch_page.call_args.kwargs["query_params"]
    networks = {entry.name: entry.network for entry in session.app.session_state["library"]}
    assert [networks[query[key]].n_links for key in ("network", "attacked")] == [7, 9]
    assert query["target"] == "a"


@pytest.mark.parametrize(
    "attacked_text",
    [TALK_CSV + "6.5,7.5,11,15\n", "Source,Target\n11,12\n12,13\n13,14\n14,15\n11,15\n"],
    ids=["same layout", "other layout"],
)
def test_attacked_file_is_read_like_the_clean_file_if_that_fits(attacked_text):
    session = AppSession("data", source="pair")
    session.upload_file("Clean network", "talk.csv", TALK_CSV)
    session.click_button("speaker and listener")
    session.upload_file("Attacked network", "after.csv", attacked_text)
    assert "1 flip: 1 added" in session.get_text()


def test_answer_about_the_attacked_file_keeps_the_clean_network():
    session = AppSession("data", source="pair")
    session.upload_file("Clean network", "path.csv", NETWORK_FILES["path.csv"])
    session.upload_file("Attacked network", "after.csv", SIGNED_CSV)
    session.click_button("Keep all links")
    assert get_network(session).title == "path.csv"
    assert "1 flip: 1 added" in session.get_text()
