from store import chats, people


def store_a_chat(connection):
    """An invented person with one interest and one turn."""
    person = people.meet(connection, "realm", "ada", "Ada")
    people.teach(connection, person, [people.Lesson("golf", "golf", 1, "said")])
    chats.resume(connection, person, person)
    connection.execute(
        "INSERT INTO turns (chat, said_at, message, intent, turn, sources) VALUES (%s, now(), 'Hi', '{}', '{}', '{}')",
        [person],
    )
