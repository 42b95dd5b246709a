"""Writes the example tables. Every row is simulated, and the seeds are fixed.

python3 examples/generate.py
"""

import csv
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

Row = dict[str, str | int | float]


def pick(random: Random, shares: dict[str, float]) -> str:
    return random.choices(list(shares), weights=list(shares.values()))[0]


def happens(random: Random, log_odds: float) -> bool:
    return random.random() < 1 / (1 + math.exp(-log_odds))


def sometimes_missing(random: Random, share: float, value: str | int) -> str | int:
    return "" if random.random() < share else value


def customers(random: Random) -> Iterator[Row]:
    """Subscribers of a telephone company, and whether they left."""
    contract_risk = {"monthly": 0.0, "one_year": -1.1, "two_year": -2.0}
    internet_price = {"dsl": 52, "fiber": 81, "none": 24}
    for number in random.sample(range(10_000, 100_000), 1000):
        contract = pick(random, {"monthly": 0.54, "one_year": 0.24, "two_year": 0.22})
        internet = pick(random, {"dsl": 0.36, "fiber": 0.44, "none": 0.20})
        tenure = 1 + int(72 * random.betavariate(0.8 if contract == "monthly" else 1.7, 1.5))
        charges = max(15.0, random.gauss(internet_price[internet], 11))
        calls = int(random.expovariate(0.6))
        risk = -0.9 - 0.04 * tenure + 0.016 * charges + 0.33 * calls + contract_risk[contract]
        risk += 0.45 if internet == "fiber" else 0.0
        yield {
            "customer_id": f"C-{number}",
            "tenure": tenure,
            "contract": contract,
            "internet": internet,
            "monthly_charges": sometimes_missing(random, 0.012, f"{charges:.2f}"),
            "support_calls": calls,
            "Churn": "Yes" if happens(random, risk) else "No",
        }


def houses(random: Random) -> Iterator[Row]:
    """Sales whose prices are log-normal, noisier for old houses and alike along a street."""
    premiums = {"Centre": 0.0, "Harbour": -0.12, "Hillside": 0.18, "Northfield": -0.38}
    streets = [
        (f"{district[:3].upper()}-{number:02}", district, random.gauss(0, 0.06))
        for district in premiums
        for number in range(1, 11)
    ]
    for number in range(1, 601):
        street, district, street_premium = random.choice(streets)
        area = round(random.lognormvariate(math.log(112), 0.38))
        bedrooms = min(7, max(1, round(area / 38 + random.gauss(0, 0.6))))
        age = int(110 * random.betavariate(1.4, 2.6))
        garage = happens(random, (area - 105) / 45)
        log_price = 8.9 + 0.82 * math.log(area) + 0.015 * bedrooms - 0.0035 * age + 0.07 * garage
        log_price += premiums[district] + street_premium + random.gauss(0, 0.08 + 0.0014 * age)
        yield {
            "house_id": f"H{number:04}",
            "district": district,
            "street": street,
            "area": area,
            "bedrooms": bedrooms,
            "age": sometimes_missing(random, 0.04, age),
            "garage": sometimes_missing(random, 0.015, "yes" if garage else "no"),
            "price": int(round(math.exp(log_price), -2)),
        }


def calibration(random: Random) -> Iterator[Row]:
    """Standards measured twice on an instrument whose noise grows with the signal."""
    for nominal in (0.5, 1, 2, 4, 6, 8, 12, 16, 20):
        for _ in range(2):
            concentration_sd = 0.02 + 0.01 * nominal
            true_signal = 1.8 + 12.4 * nominal
            signal_sd = 0.6 + 0.025 * true_signal
            yield {
                "concentration": f"{random.gauss(nominal, concentration_sd):.3f}",
                "concentration_sd": f"{concentration_sd:.3f}",
                "signal": f"{random.gauss(true_signal, signal_sd):.2f}",
                "signal_sd": f"{signal_sd:.2f}",
            }


def exams(random: Random) -> Iterator[Row]:
    """Hours of study, and whether the student passed."""
    for hours in sorted(round(random.uniform(0.3, 9.5), 1) for _ in range(60)):
        yield {"hours": hours, "pass": int(happens(random, 0.95 * (hours - 4.5)))}


def sales(random: Random) -> Iterator[Row]:
    """Weekly sales of products that each answer to their price in their own way."""
    for number in range(1, 61):
        usual_price, usual_units = random.lognormvariate(2, 0.6), random.lognormvariate(5, 0.5)
        elasticity = random.gauss(-1.6, 0.5)
        for week in range(1, 27):
            share = random.choice([0.7, 0.8, 0.9, 1, 1, 1, 1.1])
            units = round(usual_units * share**elasticity * random.lognormvariate(0, 0.12))
            yield {
                "sku": f"P{number:03}",
                "week": week,
                "price": f"{usual_price * share:.2f}",
                # One product was out of stock for a week.
                "units": 0 if (number, week) == (17, 9) else units,
            }


def policies(random: Random) -> Iterator[Row]:
    """Motor policies, whose drivers differ in more than the table tells, and their claims."""
    area_risk = {"city": 0.0, "rural": -0.55, "suburb": -0.2}
    for _ in range(2000):
        area = pick(random, {"city": 0.4, "rural": 0.25, "suburb": 0.35})
        age, years = random.randint(18, 80), round(random.uniform(0.1, 5), 2)
        rate = math.exp(0.3 - 0.02 * age + area_risk[area]) * random.gammavariate(1.5, 1 / 1.5)
        claims, time = 0, random.expovariate(rate)
        while time < years:
            claims, time = claims + 1, time + random.expovariate(rate)
        size = 2400 if area == "rural" else 1800
        cost = sum(1 + round(random.gammavariate(2, size / 2)) for _ in range(claims))
        yield {"area": area, "age": age, "years": years, "claims": claims, "cost": cost}


def doses(random: Random) -> Iterator[Row]:
    """The share of cells that survive two compounds, in three wells at each dose."""
    for compound, ec50 in (("lead", 40), ("analogue", 9)):
        for dose in (0, 0.3, 1, 3, 10, 30, 100, 300, 1000):
            for _ in range(3):
                viability = 8 + 92 / (1 + (dose / ec50) ** 1.2)
                yield {
                    "compound": compound,
                    "dose": dose,
                    "viability": f"{random.gauss(viability, 3):.1f}",
                }


def experiment(random: Random) -> Iterator[Row]:
    """Visits to a shop that tries two new checkouts, of which the wallet helps on phones alone."""
    for _ in range(4000):
        arm = pick(random, {"control": 1, "one_page": 1, "wallet": 1})
        device = pick(random, {"desktop": 0.45, "mobile": 0.55})
        earlier_visits = int(random.expovariate(0.5))
        lift = {"control": 0, "one_page": 0.3, "wallet": 0.9 * (device == "mobile")}[arm]
        log_odds = -1.9 + lift - 0.5 * (device == "mobile") + 0.15 * earlier_visits
        converted = int(happens(random, log_odds))
        yield {
            "arm": arm,
            "device": device,
            "earlier_visits": earlier_visits,
            "converted": converted,
        }


def write(table: Callable[[Random], Iterator[Row]]) -> None:
    rows = list(table(Random(table.__name__)))
    with (Path(__file__).parent / f"{table.__name__}.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    for example in (customers, houses, calibration, exams, experiment, sales, policies, doses):
        write(example)
