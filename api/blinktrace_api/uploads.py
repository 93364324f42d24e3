"""Streams the `file` part of a multipart body straight into one temporary file."""

import asyncio
import errno
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from blinktrace.limits import Limits
from blinktrace_api.bodies import body_chunks
from blinktrace_api.errors import BadUploadError, DiskFullError, NoFileError
from blinktrace_api.settings import Settings

_ENVELOPE_BYTES = 2**16  # what a body may hold besides the file
_HOW = 'Send the video as a multipart form field named "file", for example: curl -F file=@video.mp4'


class Upload:
    """A temporary file that a worker can open at `path`. The client's name for it never touches the disk."""

    def __init__(self, directory: Path) -> None:
        self.name = ""
        self.size_bytes = 0
        if sys.platform == "linux":
            # It has no name, so nothing remains even if the server is killed or the power fails.
            self._file = tempfile.TemporaryFile(dir=directory)  # noqa: SIM115
            self.path = Path(f"/proc/{os.getpid()}/fd/{self._file.fileno()}")
        else:
            self._file = tempfile.NamedTemporaryFile(dir=directory, prefix="blinktrace-", delete=False)  # noqa: SIM115
            self.path = Path(self._file.name)

    def write(self, data: memoryview) -> None:
        self._file.write(data)
        self._file.flush()
        self.size_bytes += len(data)

    def discard(self) -> None:
        with suppress(OSError):  # closing flushes, which fails again on a full disk
            self._file.close()
        if sys.platform != "linux":
            self.path.unlink(missing_ok=True)


def check_body_size(limits: Limits, size_bytes: int) -> None:
    limits.check_size(size_bytes - _ENVELOPE_BYTES)


async def receive_upload(request: Request, settings: Settings) -> Upload:
    """The caller discards the upload. If this raises, there is nothing to discard."""
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind.lower() != b"multipart/form-data":
        raise NoFileError(f"The request holds no file. {_HOW}")
    with _named_failures():
        upload = Upload(settings.upload_dir)
        try:
            form = _Form(options.get(b"boundary", b""), upload, settings)
            async for chunk in body_chunks(request, partial(check_body_size, settings), settings.upload_stall_s):
                await asyncio.to_thread(form.parser.write, chunk)  # a slow disk must not hold up other requests
            form.finish()
        except BaseException:
            await asyncio.to_thread(upload.discard)
            raise
    return upload


@contextmanager
def _named_failures() -> Iterator[None]:
    try:
        yield
    except FormParserError as error:
        raise BadUploadError(f"The multipart body is malformed. {_HOW}") from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise DiskFullError(
            "The server has no disk space for this video. Send a smaller one, or free some space there."
        ) from error


class _Form:
    def __init__(self, boundary: bytes, upload: Upload, limits: Limits) -> None:
        self._upload = upload
        self._limits = limits
        self._header_name, self._header_value = bytearray(), bytearray()
        self._in_file = self._found = self._complete = False
        self.parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: self._header_name.extend(data[start:end]),
                "on_header_value": lambda data, start, end: self._header_value.extend(data[start:end]),
                "on_header_end": self._on_header_end,
                "on_part_data": self._on_part_data,
                "on_part_end": self._on_part_end,
                "on_end": self._on_end,
            },
        )

    def finish(self) -> None:
        if not self._complete:
            raise BadUploadError("The upload ended early, or its Content-Length or boundary is wrong. Send it again.")
        if not self._found:
            raise NoFileError(f'The form has no file in its "file" field. {_HOW}')

    def _on_header_end(self) -> None:
        if self._header_name.lower() == b"content-disposition":
            _, options = parse_options_header(bytes(self._header_value))
            if options.get(b"name") == b"file" and b"filename" in options:
                if self._found:
                    raise BadUploadError("The form holds several files. Send one video a request.")
                self._in_file = self._found = True
                self._upload.name = options[b"filename"].decode(errors="replace")
        self._header_name.clear()
        self._header_value.clear()

    def _on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._in_file:
            self._limits.check_size(self._upload.size_bytes + end - start)
            self._upload.write(memoryview(data)[start:end])

    def _on_part_end(self) -> None:
        self._in_file = False

    def _on_end(self) -> None:
        self._complete = True
