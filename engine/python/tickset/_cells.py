"""Dates, timestamps and decimals as the integers that columns hold, and back.

The native module calls these. None means that the column cannot hold the value exactly.
A unit counts thousands: 0 is seconds and 3 is nanoseconds.
"""

from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_MOST_DIGITS = 38


def _whole(numerator: int, denominator: int) -> int | None:
    quotient, remainder = divmod(numerator, denominator)
    return None if remainder else quotient


def unscale(value: object, scale: int) -> int | None:
    if not isinstance(value, Decimal | int | float):
        return None
    number = Decimal(str(value)) if isinstance(value, float) else Decimal(value)
    if not number.is_finite() or abs(number.adjusted()) > _MOST_DIGITS:
        return None
    numerator, denominator = number.as_integer_ratio()
    return _whole(numerator * 10**scale, denominator)


def days_of(value: object) -> int | None:
    if isinstance(value, datetime) or not isinstance(value, date):
        return None
    return (value - _EPOCH.date()).days


def units_of(value: object, unit: int, zone: str) -> int | None:
    if not isinstance(value, datetime) or (value.tzinfo is not None) != bool(zone):
        return None
    microseconds = (value - _EPOCH.replace(tzinfo=UTC if zone else None)) // _MICROSECOND
    return _whole(microseconds * 1000**unit, 1000**2)


def to_date(days: int) -> date:
    return _EPOCH.date() + timedelta(days)


def _zone(name: str) -> tzinfo | None:
    return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)


def to_datetime(units: int, unit: int, zone: str) -> datetime:
    time: datetime = _EPOCH + units * 1000**2 // 1000**unit * _MICROSECOND
    return time.replace(tzinfo=UTC).astimezone(_zone(zone)) if zone else time
