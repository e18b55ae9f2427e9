// When to call the service, what to ask of it, and what to do with its answer.

#pragma once

#include "EvenmatchCoreLink.h"
#include "EvenmatchCorePlay.h"

namespace Evenmatch
{
class FSyncing
{
public:
	FSyncing(const FHost& InHost, FPlan& InPlan, FPlay& InPlay, FLink& InLink) : Host(InHost), Plan(InPlan), Play(InPlay), Link(InLink)
	{
		auto Names = Mapped(Plan.Rules["species"].Children(), [](const FJson& Species) { return Species["name"].Text(); });
		Names.resize(Names.size() < MostPools ? Names.size() : MostPools);
		for (const FUtf8& Name : Host.Settings.Species.empty() ? Names : Host.Settings.Species)
		{
			Play.PopulationOf(Name).WantedCount = 1;
		}
	}

	bool IsDue() const
	{
		const auto IsLow = [this](auto& Each) { return Each.WantedCount > 0 && 4 * CountOf(Each.Pool) < Host.Settings.PoolSize; };
		const bool bIsShort = !Holders.empty() || AnyOf(Play.Populations, IsLow);
		const std::size_t Waiting = Play.Outbox.Count();
		const double Gap = bIsShort || !Play.Encounter ? LeastGapSeconds : LongestGapSeconds;
		const bool bIsTime = (bIsShort || Waiting > 0) && Link.Now - SentAt >= Gap;
		return Link.CanSend() && (bIsUrgent || bIsTime || Waiting >= FOutbox::BatchSize / 2);
	}

	void Hurry() { bIsUrgent = true; }

	void HurryEncounter()
	{
		bIsUrgent = true;
		bIsQuoteWanted = false;
		Link.Hurry();
	}

	FUtf8 TicketFor(const FUtf8& Holder)
	{
		if (Host.Clock() < Tickets[Holder]["usableUntil"].Number())
		{
			return Tickets[Holder]["ticket"].Text();
		}
		if (!Lists(Holders, Holder))
		{
			Holders.push_back(Holder);
			KeepLast(Holders, MostTickets);
		}
		return {};
	}

	/** The brief is null if no encounter is open or waiting. */
	void Send(const FJson& Brief)
	{
		const FSettings& Settings = Host.Settings;
		const bool bIsSignIn = Link.MustSignIn();
		const FJson::FItems Events = bIsSignIn ? FJson::FItems() : Play.Outbox.Batch();
		SentNumber = Events.empty() ? 0 : Events.back()["number"].Number();
		FJson::FFields Counts;
		for (const FPopulation& Each : Play.Populations)
		{
			if (Each.WantedCount > 0 && Counts.size() < MostPools)
			{
				Counts.emplace_back(Each.Name, Clip(Each.WantedCount, Settings.PoolSize, FPopulation::LargestPool));
			}
		}
		Sent = FJson::Object({
			{"device", Play.Outbox.Device},
			{"rulesVersion", Plan.Source == ESource::Saved ? Plan.Rules["version"].Text() : FUtf8()},
			{"genomeCounts", FJson::Object(Counts)},
			{"otherGenomeCount", Settings.Species.empty() ? Min(Settings.PoolSize, FPopulation::LargestPool) : 0},
			{"brainIds", Play.Ladders.Trim()},
			{"ticketHolders", Holders},
		});
		if (Brief.IsObject() || bIsSignIn)
		{
			Sent.Set("brief", Brief.Or(FJson::Object()));
		}
		bIsUrgent = false;
		bIsQuoteWanted = true;
		SentAt = Link.Now;
		Link.Send(Sent, Events, bIsSignIn);
	}

	FJson Take(const FJson& Answer)
	{
		Play.Outbox.Acknowledge(Min(Answer["acknowledged"].Number(), SentNumber));
		for (const auto& [Topic, Notice] : Answer["notices"].Fields())
		{
			Host.Log->Once(Topic, Notice.Text());
		}
		if (Answer["rules"].HasFields()) // An edit may have changed any species.
		{
			for (FPopulation& Each : Play.Populations)
			{
				Each.Pool.clear();
			}
		}
		Plan.Follow(Answer);
		Play.Ladders.Follow(Answer);
		const FJson Pools = Sent["genomeCounts"] | Answer["pools"];
		for (const auto& [Species, Pool] : Pools.Fields())
		{
			Play.PopulationOf(Species).Refill(Pool);
		}
		for (const auto& [Holder, Ticket] : Answer["tickets"].Fields())
		{
			Tickets.Set(Holder, FJson::Object({{"ticket", Ticket}, {"usableUntil", Host.Clock() + TicketUseSeconds}}));
		}
		Holders = Filtered(Holders, [this](const FJson& Holder) { return !Lists(Sent["ticketHolders"].Items(), Holder.Text()); });
		const bool bIsCurrent = !Play.Outbox.HasResult();
		bIsUrgent = bIsUrgent || !bIsCurrent;
		Play.Director.Follow(Answer, Sent["brief"]["content"].Text(), bIsCurrent);
		return bIsCurrent && bIsQuoteWanted ? Answer["levels"] : FJson();
	}

private:
	static constexpr std::size_t MostPools = 16;
	static constexpr std::size_t MostTickets = 15;
	static constexpr double LeastGapSeconds = 1;
	static constexpr double LongestGapSeconds = 120;
	static constexpr double TicketUseSeconds = 1800;

	const FHost& Host;
	FPlan& Plan;
	FPlay& Play;
	FLink& Link;
	bool bIsUrgent = true;
	bool bIsQuoteWanted = false;
	FJson Sent;
	double SentNumber = 0;
	double SentAt = 0;
	FJson Tickets;
	FJson::FItems Holders;
};
}
