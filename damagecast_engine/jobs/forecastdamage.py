"""Damage by area from an ensemble of tracks, and the chance of a trigger."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..cyclones.forecast import forecast
from ..cyclones.track import Track, tracks_by_member
from ..cyclones.wind import MEASURES, Sites, exposure
from ..errors import InputError, listing
from ..feedback import Feedback, Stage
from ..impact.stored import StoredPrediction
from ..impact.totals import event_spread
from ..io import predictions, styles
from ..io.layers import Layer
from ..io.model_file import load_model
from ..io.outputs import Field, LayerOutput
from ..io.tracks import read_track_layer
from ..models.inputs import Column
from ..models.matching import match_fields, read_inputs
from ..models.model import Model
from ..models.outcomes import Ratio, damage_column, threshold_share
from ..names import prefixed
from ..tasks import spread
from ..units import KNOT, conversion, unit_in_name


def run(
    layer: Layer,
    track: Layer,
    model: Path,
    mapping: list[list[str]],
    count: str | None,
    label: str | None,
    threshold: float | None,
    trigger_count: int,
    state: str | None,
    level: float,
    gust_factor: float,
    outer_pressure: float | None,
    seed: int,
    prefix: str,
    report: Path | None,
    output: LayerOutput,
    feedback: Feedback,
) -> dict[str, Any]:
    """Add each row's expected damage, range and chance; return the totals and the trigger's."""
    loaded, fixes = load_model(model), read_track_layer(track)
    names = prefixed(prefix, "value", "low", "high", "pass", "wind")
    layer.require_free([*names, *predictions.main_names(prefix)], "PREFIX")
    if fixes["storm"].nunique() > 1:
        raise InputError(f"The track layer holds {listing(fixes['storm'].unique())}. Select one.")
    # The track's measures come first, so that a layer's own, older wind is never used.
    others = [field for field in layer.fields if field.casefold() not in MEASURES]
    matched = match_fields(loaded, [*MEASURES, *others], mapping)
    from_track = {name: field for name, field in matched.items() if field in MEASURES}
    if not from_track:
        raise InputError(
            f"The model uses nothing that a track gives. "
            f"In MAPPING, pair its wind with one of {listing(MEASURES)}."
        )
    frame = layer.frame(set(matched.values()) - set(MEASURES)).assign(
        **dict.fromkeys(MEASURES, 0.0)
    )
    columns = read_inputs(loaded, frame, matched, feedback=feedback)

    tracks: list[Track | None] = [*tracks_by_member(fixes, outer_pressure).values()]
    tracks += [None] * max(0, int(np.nan_to_num(fixes["members"].max())) - len(tracks))
    sites, column = Sites.at(layer.shapes.degrees), damage_column(loaded.outcome, state)
    member = partial(_member, loaded, columns, from_track, sites, gust_factor, column)
    predicted, winds, arrivals = map(
        np.array, zip(*spread(member, tracks, Stage(feedback, 0, 0.7)), strict=True)
    )

    ratio = loaded.outcome if isinstance(loaded.outcome, Ratio) else Ratio()
    share = threshold_share(threshold, ratio.scale, ratio.threshold)
    counts = np.nan_to_num(layer.counts(count))
    result = forecast(
        predicted, counts, ratio.bands, event_spread(loaded.event_error), share, level, seed
    )
    fields = predictions.ratio_fields(
        prefix,
        Ratio(ratio.scale, share),
        result.expected,
        (result.low, result.high),
        level,
        result.chance,
    )
    fields.append(Field.real(names[-1], "Mean peak wind (m/s)", winds.mean(axis=0)))
    # The winds differ by member, so the notes are about the layer's own fields.
    notes = loaded.notes(columns, result.expected[:, None], ignored=list(from_track))
    fields.append(predictions.note_field(prefix, notes.codes, notes.texts))
    output.metadata = predictions.described(
        layer,
        prefix,
        StoredPrediction.by(loaded, Ratio(ratio.scale, share), result.expected[:, None]),
    )
    chances = styles.graduated(
        names[3],
        result.chance,
        "damage",
        "",
        predictions.NO_PREDICTION,
        [0.01, 0.1, 0.25, 0.5, 0.75],
    )
    output.append(layer, fields, chances)

    issued = np.nan_to_num(fixes["issued"].max(), nan=fixes["time"].min())
    leads = (arrivals[np.isfinite(arrivals)] - issued) / 3600
    low, high = np.quantile(result.totals, [(1 - level) / 2, (1 + level) / 2])
    results = {
        "TRIGGER_CHANCE": float((result.passing >= trigger_count).mean()),
        "LEAD_HOURS": float(np.median(leads)) if len(leads) else None,
        "TOTAL": float(np.nansum(result.expected * counts)),
        "TOTAL_LOW": low,
        "TOTAL_HIGH": high,
        "MEMBERS": len(tracks),
    }
    feedback.info(f"The chance that the trigger is met is {results['TRIGGER_CHANCE']:.0%}.")
    if report:
        from ..report.forecast import write_forecast_report

        rule = {"count": trigger_count, "share": share, "level": level, "counted": count}
        write_forecast_report(
            report, result, results, rule, loaded, fixes, leads, layer.shapes, layer.labels(label)
        )
    return results


def _member(
    model: Model,
    columns: dict[str, Column],
    from_track: dict[str, str],
    sites: Sites,
    gust_factor: float,
    column: int,
    track: Track | None,
) -> tuple[Floats, Floats, float]:
    """One member's damage and wind, and when it first peaks where it is strongest. No track is a miss."""
    if track is None:
        nowhere = np.where(np.isin(np.arange(sites.count), sites.rows), 0, np.nan)
        return nowhere, nowhere, np.nan
    found = exposure(track, sites, gust_factor)
    for each in model.inputs:
        if each.name in from_track:
            unit = unit_in_name(from_track[each.name])
            factor = conversion(unit, each.unit) if unit and each.unit else 1
            columns = columns | {each.name: found[from_track[each.name]] * factor}
    wind = found["wind_ms"]
    # A model without a hazard among its inputs would damage places that the storm never nears.
    predicted = model.predict(columns)[:, column] * np.sign(wind)
    damaging = wind >= max(34 * KNOT, 0.8 * np.nanmax(wind, initial=0))
    return predicted, wind, found["peak_time"][damaging].min() if damaging.any() else np.nan
