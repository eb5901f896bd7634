import pytest

SCHEMA = (
    "id integer, day date, one row(only real), "
    "orders array(row(price decimal(5, 2), "
    "notes map(row(code integer, kind integer), row(text varchar, size integer))))"
)
NOTES = {"keys": [{"code": 1, "kind": 2}], "values": [{"text": "x", "size": 3}]}
ROW = {"id": 1, "day": "2024-02-29", "one": {"only": 0.5}, "orders": [{"price": "1.50", "notes": NOTES}]}


@pytest.fixture
def nested(table):
    return table.create(
        SCHEMA, [ROW], "--partition-by", "month(day)", "--property", "write.metadata.metrics.column.one.only=full"
    )


def test_actions_reach_into_lists_and_maps(nested):
    nested(
        "alter",
        """drop column orders.element.notes.value.text,
        ADD COLUMN orders.element.notes.value.text bigint COMMENT 'new',
        RENAME COLUMN orders.element.notes.value.SIZE TO "a.b",
        ALTER COLUMN orders.element.price SET DATA TYPE decimal(20, 2),
        ALTER COLUMN one SET DATA TYPE row(only double), RENAME COLUMN one TO two, RENAME COLUMN day TO date""",
    )
    notes = NOTES | {"values": [{"a.b": 3, "text": None}]}
    assert nested.rows() == [
        {"id": 1, "date": "2024-02-29", "two": {"only": 0.5}, "orders": [{"price": "1.50", "notes": notes}]}
    ]
    metadata = nested.metadata()
    assert (len(metadata["schemas"]), metadata["last-column-id"]) == (2, 15)
    assert metadata["properties"]["write.metadata.metrics.column.two.only"] == "full"


def test_if_exists_and_if_not_exists_can_leave_the_table_alone(nested):
    before = nested.files()
    said = nested(
        "alter", "ADD COLUMN IF NOT EXISTS one.only date, DROP COLUMN IF EXISTS no.such, DROP COLUMN IF EXISTS one.x"
    )
    assert (said, nested.files()) == ("The schema is unchanged.\n", before)


@pytest.mark.parametrize(
    ("action", "mention"),
    [
        (
            "ALTER COLUMN orders.element.price SET DATA TYPE decimal(4, 2)",
            "orders.element.price: decimal(5, 2) cannot become",
        ),
        ("ALTER COLUMN orders.element.price SET DATA TYPE decimal(9, 3)", "cannot become decimal(9, 3)"),
        ("ALTER COLUMN id SET DATA TYPE varchar", "id: int cannot become string"),
        ("ALTER COLUMN orders.element.notes.key.code SET DATA TYPE bigint", "notes.key.code: the key of a map"),
        ("ADD COLUMN orders.element.notes.key.more integer", "the key of a map"),
        ("DROP COLUMN orders.element.notes.key", "the key of a map"),
        (
            "ALTER COLUMN orders.element.notes SET DATA TYPE "
            "map(row(code bigint, kind int), row(text varchar, size int))",
            "the key of a map",
        ),
        ("DROP COLUMN day", "cannot drop day: the table is partitioned by day"),
        ("DROP COLUMN one.only", "cannot drop one.only: it is its struct's last field"),
        ("DROP COLUMN orders.element", "a list always has its element"),
        ("DROP COLUMN one.olny", "`only`"),
        ("ADD COLUMN one.ONLY integer", "cannot add one.only: another field has that name"),
        ("RENAME COLUMN id TO Day", "cannot rename id: another field has that name"),
        ('RENAME COLUMN id TO "one.only"', "another field has that name"),
        ("RENAME COLUMN id TO day_month", "a partition field has that name"),
        ("ADD COLUMN id.more integer", "only a struct takes new fields"),
        ("ADD COLUMN more integer NOT NULL", "existing rows have no value"),
        ("ADD COLUMN more variant", "needs format version 3"),
        ("ADD COLUMN more " + "array(" * 5000, "at most 64 deep"),
        ("ADD more integer", "expected ADD COLUMN"),
    ],
)
def test_an_illegal_action_undoes_those_before_it(nested, action, mention):
    nested.refuses(mention, "alter", f"ADD COLUMN fine integer, {action}")


def test_fields_that_the_metadata_relies_on_cannot_be_dropped(nested):
    order = {
        "order-id": 1,
        "fields": [{"source-id": 5, "transform": "identity", "direction": "asc", "null-order": "nulls-first"}],
    }
    schema = nested.metadata()["schemas"][0] | {"identifier-field-ids": [1]}
    nested.edit_metadata(sort_orders=[order], default_sort_order_id=1, schemas=[schema])
    nested.refuses("sorted by only", "alter", "DROP COLUMN one")
    nested.refuses("identified by id", "alter", "DROP COLUMN id")
