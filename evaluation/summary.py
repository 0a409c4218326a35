"""An evaluation's figures in words, for the terminal and the report."""

from typing import Any

_MATCHING = {
    "genuine_pairs": ("Genuine pairs", "{:,}"),
    "impostor_pairs": ("Impostor pairs", "{:,}"),
    "eer_pct": ("EER", "{:.3f}%"),
    "fnmr_pct_at_fmr_1e-3": ("FNMR at FMR 1e-3", "{:.3f}%"),
    "fnmr_pct_at_fmr_1e-4": ("FNMR at FMR 1e-4", "{:.3f}%"),
    "d_prime": ("d'", "{:.2f}"),
    "log_auc": ("Log-AUC", "{:.5f}"),
}
_MASKS = {
    "images": ("Labelled images", "{:,}"),
    "mean_iou": ("Mean IoU", "{:.4f}"),
    "under_0.8_pct": ("IoU under 0.8", "{:.2f}%"),
    "pixel_error_pct": ("Pixel error", "{:.3f}%"),
    "boundary_error_px": ("Boundary error", "{:.2f} px"),
}


def sections(figures: dict[str, Any]) -> dict[str, dict[str, str]]:
    """Headings, each with its names and values."""
    acquisition = {
        "Images": f"{figures['images']:,}",
        "Eyes": f"{figures['eyes']:,}",
        "Failures to acquire": f"{figures['failures_to_acquire']:,} ({figures['failures_to_acquire_pct']:g}%)",
        **{f"  {reason}": f"{count:,}" for reason, count in figures["reasons"].items()},
    }
    everything = {
        "Acquisition": acquisition,
        "Matching": _worded(figures, _MATCHING),
        "Masks, region (lashes left in)": _worded(figures.get("region", {}), _MASKS),
        "Masks, usable (lashes cut out)": _worded(figures.get("usable", {}), _MASKS),
    }
    return {heading: rows for heading, rows in everything.items() if rows}


def caveats(figures: dict[str, Any]) -> list[str]:
    notes = []
    if "genuine_pairs" in figures and "eer_pct" not in figures:
        notes.append("Error rates need a folder for each eye: two or more folders, and two images in one of them.")
    elif 0 < figures.get("impostor_pairs", 0) < 10_000:
        notes.append(f"{figures['impostor_pairs']:,} impostor pairs are too few to measure an FMR of 1e-4.")
    if left_over := figures.get("masks_without_image"):
        notes.append(f"Masks with no image of the same name were left out: {left_over:,}.")
    if "region" in figures and (unlabelled := figures["images"] - figures["region"]["images"]):
        notes.append(f"Images with no mask were left out of the mask figures: {unlabelled:,}.")
    return notes


def _worded(figures: dict[str, Any], wording: dict[str, tuple[str, str]]) -> dict[str, str]:
    return {name: form.format(figures[key]) for key, (name, form) in wording.items() if key in figures}
