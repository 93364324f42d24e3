"""How much video is accepted. The library, the command and the service share these settings."""

from pydantic import PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from blinktrace.errors import FileTooLargeError, ResolutionTooHighError, VideoTooLongError


class Limits(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BLINKTRACE_", env_ignore_empty=True, frozen=True)

    max_file_mb: PositiveFloat = 4096
    max_minutes: PositiveFloat = 120
    max_side_px: PositiveInt = 4608

    def check_size(self, size_bytes: int) -> None:
        if size_bytes > self.max_file_mb * 2**20:
            raise FileTooLargeError(
                f"The file is larger than the limit of {self.max_file_mb:g} MB. "
                "Trim the video, or raise BLINKTRACE_MAX_FILE_MB."
            )

    def check_duration(self, duration_s: float) -> None:
        if duration_s > self.max_minutes * 60:
            raise VideoTooLongError(
                f"The video is longer than the limit of {self.max_minutes:g} minutes. "
                "Trim it, or raise BLINKTRACE_MAX_MINUTES."
            )

    def check_resolution(self, width: int, height: int) -> None:
        if max(width, height) > self.max_side_px:
            raise ResolutionTooHighError(
                f"The picture is {width}x{height}, past the limit of {self.max_side_px} pixels a side. "
                "Scale it down, or raise BLINKTRACE_MAX_SIDE_PX."
            )
