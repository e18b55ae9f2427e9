from evenmatch_service.server.access.grants import Grant, Role, holder_of
from evenmatch_service.server.access.room import Room

GAME_SERVER = holder_of(Grant(Role.GAME, "forest"), "")


def player(name):
    return holder_of(Grant(Role.PLAYER, "forest", str(name)), "")


def evictions(room, holders):
    """Which of them lose their places, by number, as they enter in turn."""
    evicted = []
    for number, holder in enumerate(holders):
        room.enter(number, holder, lambda number=number: evicted.append(number))
    return evicted


def test_whoever_holds_most_loses_their_oldest():
    assert evictions(Room(4), [player("a"), *[player("b")] * 5, player("c")]) == [1, 2, 3]


def test_strangers_go_first_however_many_addresses_they_have():
    strangers = [holder_of(None, f"10.0.0.{n}") for n in range(6)]
    assert evictions(Room(8), [player("a")] * 3 + [GAME_SERVER] * 2 + strangers) == [5, 6, 7]


def test_a_room_full_of_players_keeps_a_quarter_for_newcomers():
    strangers = [holder_of(None, "10.0.0.1")] * 3
    assert evictions(Room(8), [*map(player, range(8)), *strangers]) == [0, 1, 8]


def test_a_place_keeps_the_best_credential_that_it_has_shown():
    room, stranger = Room(2), holder_of(None, "10.0.0.1")
    evicted = evictions(room, [stranger, stranger])
    room.renew(0, GAME_SERVER)
    room.renew(0, stranger)
    room.renew(1, stranger)
    room.enter("new", stranger, lambda: evicted.append("new"))
    assert evicted == [1]
