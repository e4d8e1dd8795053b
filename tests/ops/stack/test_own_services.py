"""A user's own Postgres, Ray, and a Kafka with TLS, SASL and access lists, under which Kvarn may create nothing."""

import socket
import subprocess

import pytest
import tomli_w
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    AdminClient,
    NewTopic,
    ResourcePatternType,
    ResourceType,
)

from ops.stack import kafka
from streams.kafka import INCOMING
from tests.cluster import own_cluster
from tests.conftest import Kvarn
from tests.eventually import eventually
from tests.ops.stack.observe import family, living, mill, services, supervisor_of

LOGIN = (
    "org.apache.kafka.common.security.plain.PlainLoginModule required"
    ' username="admin" password="a-secret" user_admin="a-secret" user_kvarn="k-secret";'
)
BROKER = """
process.roles=broker,controller
node.id=1
log.dirs=data
controller.quorum.voters=1@127.0.0.1:{controller}
controller.listener.names=CONTROLLER
listeners=SASL_SSL://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}
advertised.listeners=SASL_SSL://127.0.0.1:{port}
inter.broker.listener.name=SASL_SSL
listener.security.protocol.map=SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
sasl.enabled.mechanisms=PLAIN
sasl.mechanism.inter.broker.protocol=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config={login}
ssl.keystore.type=PEM
ssl.keystore.location=both.pem
ssl.truststore.type=PEM
ssl.truststore.location=certificate.pem
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:admin;User:ANONYMOUS
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
"""
CERTIFY = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    " -keyout key.pem -out certificate.pem && cat key.pem certificate.pem > both.pem"
)


@pytest.fixture
def strict_kafka(stack, cache, tmp_path):
    """Its address. Its certificate lies in the folder where the test's commands are typed."""
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        port, controller = one.getsockname()[1], other.getsockname()[1]
    (tmp_path / "broker").write_text(BROKER.format(port=port, controller=controller, login=LOGIN))
    subprocess.run(CERTIFY, shell=True, cwd=tmp_path, check=True, capture_output=True)
    java = kafka.furnish(tmp_path, cache)
    storage = ["kafka.tools.StorageTool", "format", "--config=broker", "--cluster-id=strictstrictstrictstrA"]
    subprocess.run([*java, *storage], cwd=tmp_path, check=True)
    with subprocess.Popen([*java, "kafka.Kafka", "broker"], cwd=tmp_path) as broker:
        try:
            eventually(lambda: listens(port))
            yield f"127.0.0.1:{port}"
        finally:
            broker.kill()


@pytest.fixture
def idle_ray():
    """The variables that lead to it."""
    with own_cluster(cpus=2) as cluster:
        yield cluster.variables


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def login(user, password, certificate="certificate.pem"):
    return {
        "security.protocol": "SASL_SSL",
        "ssl.ca.location": str(certificate),
        "sasl.mechanism": "PLAIN",
        "sasl.username": user,
        "sasl.password": password,
    }


def provide_topics(address, certificate):
    admin = AdminClient(login("admin", "a-secret", certificate) | {"bootstrap.servers": address})
    rights = [
        AclBinding(resource, "kvarn", ResourcePatternType.PREFIXED, "User:kvarn", "*", right, AclPermissionType.ALLOW)
        for resource, right in (
            (ResourceType.TOPIC, AclOperation.READ),
            (ResourceType.TOPIC, AclOperation.WRITE),
            (ResourceType.GROUP, AclOperation.READ),
        )
    ]
    topics = admin.create_topics([NewTopic(f"kvarn.{name}", 1) for name in INCOMING])
    for future in (*topics.values(), *admin.create_acls(rights).values()):
        future.result(30)


def test_every_server_can_be_the_users_own(strict_kafka, idle_ray, database_url, new_home, tmp_path):
    new_home.environment |= idle_ray | {"KVARN_DATABASE_URL": database_url, "KVARN_KAFKA_BOOTSTRAP": strict_kafka}

    (tmp_path / "kvarn.toml").write_text(tomli_w.dumps({"kafka": login("kvarn", "wrong")}))
    assert "Check the password" in new_home.run("doctor", expect=1).stdout

    (tmp_path / "kvarn.toml").write_text(tomli_w.dumps({"kafka": login("kvarn", "k-secret")}))
    assert "may not create" in new_home.run("up", expect=1).stderr

    provide_topics(strict_kafka, tmp_path / "certificate.pem")
    mill(new_home)
    running = services(new_home)
    for server in ("postgres", "kafka", "ray"):
        assert (running[server]["state"], running[server]["pid"]) == ("external", None)
    assert new_home.json("doctor")["ok"]

    # As in a container under Compose: the services run elsewhere, so a command starts none.
    port = running["http"]["address"].rpartition(":")[2]
    visitor = Kvarn(tmp_path / "visitor", new_home.environment | {"KVARN_HTTP_PORT": port})
    mill(visitor)
    assert not visitor.home.exists()

    members = family(supervisor_of(new_home))
    assert not {process.name() for process in members} & {"postgres", "java", "raylet"}
    assert new_home.json("down") == {"stopped": True}
    assert not living(members)


def test_unreachable_server_is_named_before_anything_is_downloaded(new_home, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        new_home.environment |= {"KVARN_KAFKA_BOOTSTRAP": address, "KVARN_CACHE": str(tmp_path / "cache")}
        assert f"Kafka at {address} is unreachable" in new_home.json("up", expect=1)["error"]
    assert not (tmp_path / "cache").exists()
