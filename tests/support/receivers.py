"""Receivers of notifications, on loopback: receivers.py KIND NAME [OPTION...], run in a scratch directory.

Each writes its address to NAME.address once it listens, and adds a line of JSON to NAME.jsonl for each thing
that it receives. With TLS it uses cert.pem and key.pem.
"""
import email
import email.policy
import http.server
import json
import os
import socket
import ssl
import subprocess
import sys
import time
from pathlib import Path

kind, name, *options = sys.argv[1:]


def announce(address):
    Path(f"{name}.address").write_text(f"{address}\n")


def record(**fields):
    with open(f"{name}.jsonl", "a") as log:
        log.write(json.dumps(fields) + "\n")


def tls_context():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    return context


class Handler(http.server.BaseHTTPRequestHandler):
    """Answers with the status in NAME.status, or 200, and not before NAME.hold has gone."""

    def do_POST(self):
        status_file = Path(f"{name}.status")
        status = int(status_file.read_text()) if status_file.exists() else 200
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        record(path=self.path, headers=dict(self.headers), body=body, status=status)
        while os.path.exists(f"{name}.hold"):
            time.sleep(0.01)
        # As careless servers do, a refusal quotes the request.
        refusal = {"ok": False, "description": f"no {self.path} for {self.headers['X-Drudge-Secret']}"}
        answer = json.dumps({"ok": True} if status == 200 else refusal).encode()
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


def serve_http():
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if "tls" in options:
        server.socket = tls_context().wrap_socket(server.socket, server_side=True)
    announce(f"{'https' if 'tls' in options else 'http'}://127.0.0.1:{server.server_port}")
    server.serve_forever()


class Mailbox:
    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        record(
            sender=envelope.mail_from,
            recipients=envelope.rcpt_tos,
            headers={key: str(value) for key, value in message.items()},
            text=message.get_content(),
            raw=envelope.content.decode("ascii"),
            logged_in=bool(session.authenticated),
            tls=server.transport.get_extra_info("ssl_object") is not None,
        )
        return "250 OK"


def serve_smtp():
    """Its option is starttls, implicit or none. With TLS, it wants the login bot and "pass wörd"."""
    import asyncio

    from aiosmtpd.smtp import SMTP, AuthResult

    def check_login(server, session, envelope, mechanism, given):
        is_right = (given.login, given.password) == (b"bot", "pass wörd".encode())
        return AuthResult(success=is_right, handled=False)

    login = {"authenticator": check_login, "auth_required": True}
    settings = {
        "none": {},
        "starttls": {**login, "tls_context": tls_context(), "require_starttls": True},
        "implicit": {**login, "auth_require_tls": False},
    }[options[0]]

    async def serve():
        listener = socket.create_server(("127.0.0.1", 0))
        server = await asyncio.get_running_loop().create_server(
            lambda: SMTP(Mailbox(), hostname="localhost", **settings),
            sock=listener,
            ssl=tls_context() if options[0] == "implicit" else None,
        )
        announce(listener.getsockname()[1])
        await server.serve_forever()

    asyncio.run(serve())


def serve_desktop():
    """The desktop's notification service, on a session bus of its own."""
    import dbus.mainloop.glib
    import dbus.service
    from gi.repository import GLib

    interface = "org.freedesktop.Notifications"

    class Notifications(dbus.service.Object):
        @dbus.service.method(interface, out_signature="ssss")
        def GetServerInformation(self):
            return "test", "drudge", "1", "1.2"

        @dbus.service.method(interface, in_signature="susssasa{sv}i", out_signature="u")
        def Notify(self, app, replaces, icon, summary, body, actions, hints, timeout):
            record(app=app, summary=summary, body=body)
            return 1

    daemon = subprocess.Popen(
        ["dbus-daemon", "--session", "--print-address", f"--address=unix:path={os.getcwd()}/{name}.bus"],
        stdout=subprocess.PIPE,
        text=True,
    )
    address = daemon.stdout.readline().strip()
    bus = dbus.bus.BusConnection(address, mainloop=dbus.mainloop.glib.DBusGMainLoop())
    Notifications(dbus.service.BusName(interface, bus), "/org/freedesktop/Notifications")
    announce(address)
    GLib.MainLoop().run()


{"http": serve_http, "smtp": serve_smtp, "desktop": serve_desktop}[kind]()
