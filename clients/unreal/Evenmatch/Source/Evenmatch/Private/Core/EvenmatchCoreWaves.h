// Spends a budget on a mix of species, by the shares that docs/reference/evolution.md describes.

#pragma once

#include "EvenmatchCorePopulation.h"

namespace Evenmatch::Waves
{
constexpr double LargestWave = 256;
constexpr double EvenPart = 1.0 / 3;
constexpr double Sharpness = 12;
constexpr double ScoreDecay = 0.7;
constexpr double FinestPrice = 25;
constexpr double MostDebt = 3;

struct FOffer
{
	FPopulation* Population;
	/** A whole number. */
	double Price;
	double MaxShare;
	double Weight = 0;
	double Share = 0;

	double UnfilledWeight() const { return Share < MaxShare ? Weight : 0; }
	bool IsKnown() const { return Population->ScoreCount > 1e-9; }
	double Worth() const { return Population->ScoreTotal / Population->ScoreCount / Price; }
};

inline void SetWeights(std::vector<FOffer>& Offers, double Lean)
{
	FNumbers Known = Mapped(Filtered(Offers, &FOffer::IsKnown), &FOffer::Worth);
	Known = Known.empty() ? FNumbers{0} : Known;
	const auto [Worst, Best] = std::minmax_element(Known.begin(), Known.end());
	const double Scale = *Best != 0 ? std::abs(*Best) : *Worst != 0 ? -*Worst : 1;
	for (FOffer& Offer : Offers)
	{
		const double Gap = Max(*Best - (Offer.IsKnown() ? Offer.Worth() : Sum(Known) / CountOf(Known)), 0) / Scale;
		Offer.Weight = 1 - Lean + Lean * std::pow(1 + Gap, -Sharpness) + 1e-9;
	}
}

inline void SetShares(std::vector<FOffer>& Offers)
{
	const double MaxTotal = Min(Sum(Mapped(Offers, &FOffer::MaxShare)), 1);
	for (FOffer& Offer : Offers)
	{
		Offer.MaxShare /= MaxTotal;
		Offer.Share = Min(EvenPart / CountOf(Offers), Offer.MaxShare);
	}
	for (std::size_t Round = 0; Round < Offers.size(); ++Round)
	{
		const double Left = 1 - Sum(Mapped(Offers, &FOffer::Share)), Total = Sum(Mapped(Offers, &FOffer::UnfilledWeight));
		for (FOffer& Offer : Offers)
		{
			Offer.Share = Min(Offer.Share + Left * Offer.UnfilledWeight() / Max(Total, Offer.Weight), Offer.MaxShare);
		}
	}
}

inline std::vector<FUtf8> Spend(std::vector<FOffer> Offers, double Cheapest, double Budget, double Lean)
{
	const double Slack = Cheapest >= FinestPrice ? Cheapest - 1 : 0;
	std::vector<bool> Reachable;
	const auto IsReachable = [&](double Total) { return Total >= 0 && Reachable[static_cast<std::size_t>(Total)]; };
	double Left = 0;
	for (double Total = 0; Total <= Budget; ++Total)
	{
		Reachable.push_back(Total <= Slack || AnyOf(Offers, [&](const FOffer& Offer) { return IsReachable(Total - Offer.Price); }));
		Left = Reachable.back() ? Total : Left;
	}
	SetWeights(Offers, Lean);
	SetShares(Offers);
	for (const FOffer& Offer : Offers)
	{
		FPopulation& Population = *Offer.Population;
		Population.Owed = Clip(Population.Owed, -MostDebt * Budget, MostDebt * Budget) + Offer.Share * Left;
		Population.ScoreCount *= ScoreDecay;
		Population.ScoreTotal *= ScoreDecay;
	}
	std::vector<FUtf8> Wave;
	while (Left > Slack)
	{
		const std::vector<FOffer> Fitting = Filtered(Offers, [&](const FOffer& Offer) { return IsReachable(Left - Offer.Price); });
		const FOffer& Chosen = Least(Fitting, [](auto& Offer) { return (Offer.Price / 2 - Offer.Population->Owed) / Offer.Share; });
		Chosen.Population->Owed -= Chosen.Price;
		Left -= Chosen.Price;
		Wave.push_back(Chosen.Population->Name);
	}
	const double Unspent = Sum(Mapped(Offers, [](const FOffer& Offer) { return Offer.Population->Owed; }));
	for (const FOffer& Offer : Offers)
	{
		Offer.Population->Owed -= Offer.Share * Unspent;
	}
	return Wave;
}
}
