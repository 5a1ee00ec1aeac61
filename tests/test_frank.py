"""The Frank copula's formulas, against published values, 400-digit arithmetic and numerical integration."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy import integrate, stats

from gensim_stlda.links import frank

STRENGTHS = [0, 5e-324, 1e-9, 0.5, 5, 40, 400, 30_000, 999_999]


def exact_cdf(strength, u, v):
    """The paper's Eq. 8 as printed. It fails in float64, so the caller sets a long decimal precision."""
    strength, u, v = Decimal(strength), Decimal(u), Decimal(v)
    product = ((-strength * u).exp() - 1) * ((-strength * v).exp() - 1)
    return -(1 + product / ((-strength).exp() - 1)).ln() / strength


def test_known_values():
    assert frank.log_density(5, 0.3, 0.7) == pytest.approx(-0.541853489935002, rel=1e-13)
    assert frank.log_density(30_000, 0.5, 0.5001) == pytest.approx(7.21177795749711, rel=1e-12)
    assert frank.cell_mass(5, 0.1, 0.3, 0.2, 0.6) == pytest.approx(0.0986772666142667, rel=1e-13)


@pytest.mark.parametrize("strength", [1e-9, 0.5, 5, 40, 400])
@pytest.mark.parametrize(("u", "v"), [(0.3, 0.7), (0.8, 0.81), (0.001, 0.002), (0.85, 0.1)])
def test_the_stable_forms_are_equation_8(strength, u, v):
    with localcontext(prec=400):

        def mass(du, dv):
            u2, v2 = Decimal(u) + Decimal(du), Decimal(v) + Decimal(dv)
            corners = [exact_cdf(strength, a, b) for a in (u, u2) for b in (v, v2)]
            return corners[0] - corners[1] - corners[2] + corners[3]

        step = Decimal("1e-40")
        log_density = float((mass(step, step) / step**2).ln())
        conditional = float((exact_cdf(strength, Decimal(u) + step, v) - exact_cdf(strength, u, v)) / step)
        cell = float(mass(0.1, 0.05))
    assert frank.log_density(strength, u, v) == pytest.approx(log_density, abs=1e-12)
    assert frank.conditional_cdf(strength, u, v) == pytest.approx(conditional, abs=1e-13)
    assert frank.cell_mass(strength, u, u + 0.1, v, v + 0.05) == pytest.approx(cell, rel=1e-11, abs=0)


def test_at_zero_it_is_independence():
    assert frank.log_density(0, 0.3, 0.9) == pytest.approx(0, abs=1e-15)
    assert frank.conditional_cdf(0, 0.3, 0.9) == pytest.approx(0.9)
    assert frank.cell_mass(0, 0.1, 0.3, 0.2, 0.6) == pytest.approx(0.08)


@pytest.mark.parametrize("strength", STRENGTHS)
def test_the_quantile_inverts_the_conditional(strength):
    u, p = np.meshgrid([0, 1e-6, 0.4, 0.999, 1], [0, 1e-6, 0.2, 0.5, 0.97, 1])
    v = frank.conditional_quantile(strength, u, p)
    np.testing.assert_allclose(frank.conditional_cdf(strength, u, v), p, atol=1e-9)


@pytest.mark.parametrize("strength", STRENGTHS)
def test_moving_between_cells_keeps_the_marginal(strength):
    [transitions] = frank._transitions((strength,))
    assert transitions.min() >= 0
    np.testing.assert_allclose(transitions.sum(axis=1), 1, rtol=1e-9)
    np.testing.assert_allclose(frank.WIDTHS @ transitions, frank.WIDTHS, rtol=1e-9)


@pytest.mark.parametrize("alpha", [0.002, 0.1, 1.0, 50.0])
def test_the_cells_moments_are_the_gammas(alpha):
    moments = frank._cell_moments(alpha)
    np.testing.assert_allclose(frank.WIDTHS @ moments, [alpha, alpha * (alpha + 1)], rtol=1e-5)
    low, high = stats.gamma.isf(frank.EDGES[[2, 1]], alpha)
    mean = integrate.quad(lambda t: t * stats.gamma.pdf(t, alpha), low, high)[0] / frank.WIDTHS[1]
    assert moments[1, 0] == pytest.approx(mean)
