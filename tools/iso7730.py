"""Fanger's predicted mean vote, by the equations of ISO 7730:2005, with no external work."""

import numpy as np

MET = 58.15  # W/m²
CLO = 0.155  # m²K/W


def vapour_pressure(air: np.ndarray, humidity: np.ndarray) -> np.ndarray:
    """In Pa, from °C and percent."""
    return humidity * 10 * np.exp(16.6536 - 4030.183 / (air + 235))


def predicted_mean_vote(
    air: np.ndarray,
    radiant: np.ndarray,
    speed: np.ndarray,
    humidity: np.ndarray,
    met: np.ndarray,
    clo: np.ndarray,
) -> np.ndarray:
    """Temperatures are in °C, the relative air speed in m/s and the humidity in percent."""
    from scipy.optimize import newton

    heat, insulation, vapour = MET * met, CLO * clo, vapour_pressure(air, humidity)
    area = np.where(insulation <= 0.078, 1 + 1.29 * insulation, 1.05 + 0.645 * insulation)
    skin = 35.7 - 0.028 * heat

    def dry_loss(surface: np.ndarray) -> np.ndarray:
        convection = np.maximum(2.38 * np.abs(surface - air) ** 0.25, 12.1 * np.sqrt(speed))
        radiation = 3.96e-8 * ((surface + 273) ** 4 - (radiant + 273) ** 4)
        return area * (radiation + convection * (surface - air))

    clothing = newton(lambda surface: skin - insulation * dry_loss(surface) - surface, (skin + air) / 2)
    diffusion = 3.05e-3 * (5733 - 6.99 * heat - vapour)
    sweating = 0.42 * np.maximum(heat - MET, 0)
    breathing = 1.7e-5 * heat * (5867 - vapour) + 0.0014 * heat * (34 - air)
    load = heat - diffusion - sweating - breathing - dry_loss(clothing)
    return (0.303 * np.exp(-0.036 * heat) + 0.028) * load
