"""Turns librdkafka's settings into aiokafka's."""

import ssl
from pathlib import Path
from typing import Any

from schemas.errors import SetupError
from schemas.settings import Settings
from streams.kafka import client_config

MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
UNREADABLE = ("ssl.keystore.location", "ssl.key.pem", "ssl.certificate.pem")


def connection_options(settings: Settings) -> dict[str, Any]:
    config = {name: str(value) for name, value in client_config(settings).items()}
    protocol = config.get("security.protocol", "plaintext").upper()
    servers = [server.strip().split("://")[-1] for server in config["bootstrap.servers"].split(",")]
    options: dict[str, Any] = {"bootstrap_servers": servers, "client_id": config["client.id"]}
    if protocol.endswith("SSL"):
        options["ssl_context"] = _tls(config)
    return options | {"security_protocol": protocol} | (_login(config) if protocol.startswith("SASL") else {})


def _login(config: dict[str, str]) -> dict[str, str | None]:
    mechanism = config.get("sasl.mechanism", config.get("sasl.mechanisms", "GSSAPI")).upper()
    if mechanism not in MECHANISMS:
        raise SetupError(f"it cannot log in with {mechanism}. Use one of {', '.join(MECHANISMS)} under [kafka]")
    return {
        "sasl_mechanism": mechanism,
        "sasl_plain_username": config.get("sasl.username"),
        "sasl_plain_password": config.get("sasl.password"),
    }


def _tls(config: dict[str, str]) -> ssl.SSLContext:
    if unreadable := [name for name in UNREADABLE if name in config]:
        raise SetupError(f"it cannot use {unreadable[0]}. Give ssl.certificate.location and ssl.key.location")
    authority = config.get("ssl.ca.location", "probe")
    place = None if authority == "probe" else authority
    file, folder = (None, place) if Path(authority).is_dir() else (place, None)
    context = ssl.create_default_context(cafile=file, capath=folder, cadata=config.get("ssl.ca.pem"))
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # which librdkafka does not ask of a certificate
    verifies = config.get("enable.ssl.certificate.verification", "true").lower() not in ("false", "f", "0")
    context.check_hostname = verifies and config.get("ssl.endpoint.identification.algorithm", "").lower() != "none"
    context.verify_mode = ssl.CERT_REQUIRED if verifies else ssl.CERT_NONE
    if certificate := config.get("ssl.certificate.location"):
        context.load_cert_chain(certificate, config.get("ssl.key.location"), config.get("ssl.key.password", ""))
    return context
