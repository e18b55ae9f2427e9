// Makes the Sync call: as whom, when, what it asks, and what its answer or its failure means.

#pragma once

#include "EvenmatchCorePlay.h"

namespace Evenmatch
{
class FLink
{
public:
	FLink(const FHost& InHost, FPlan& InPlan) : Host(InHost), Plan(InPlan), Key(VisibleAscii(InHost.Settings.Key))
	{
		if (bIsAnonymous && !Settings.Player.empty())
		{
			Host.Log->Once("player", "a public key signs in its own player, so `player` is ignored.");
		}
	}

	bool IsOffline() const { return Settings.Url.empty() || FailureCount >= OfflineAfterFailures; }
	bool MustSignIn() const { return bIsAnonymous && Host.Clock() >= RenewAt; }
	bool IsCalling() const { return Call != nullptr; }
	bool CanSend() const { return !Settings.Url.empty() && !Call && Now >= RetryAt; }

	bool IsDue(const FPlay& Play) const
	{
		const auto IsLow = [this](auto& Each) { return Each.WantedCount > 0 && 4 * CountOf(Each.Pool) < Settings.PoolSize; };
		const bool bIsShort = !Holders.empty() || AnyOf(Play.Populations, IsLow);
		const std::size_t Waiting = Play.Outbox.Count();
		const double Gap = bIsShort || !Play.Encounter ? LeastGapSeconds : LongestGapSeconds;
		const bool bIsTime = (bIsShort || Waiting > 0) && Now - SentAt >= Gap;
		return CanSend() && (bIsUrgent || bIsTime || Waiting >= FOutbox::BatchSize / 2);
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

	void SetKey(const FUtf8& NewKey)
	{
		Key = VisibleAscii(NewKey);
		bNeedsKey = false;
		Call = bIsAnonymous ? Call : nullptr;
		HeldUntil = RetryAt = 0;
		bIsUrgent = true;
	}

	void Hurry()
	{
		RetryAt = HeldUntil;
		bIsUrgent = true;
		Call = Player.empty() || IsOffline() ? Call : nullptr;
	}

	/** The brief is null if no encounter is open or waiting. */
	void Send(FPlay& Play, const FJson& Brief)
	{
		bIsSignIn = MustSignIn();
		FJson::FFields Counts;
		for (const FPopulation& Each : Play.Populations)
		{
			if (Each.WantedCount > 0 && Counts.size() < FPopulation::MostPools)
			{
				Counts.emplace_back(Each.Name, Clip(Each.WantedCount, Settings.PoolSize, FPopulation::LargestPool));
			}
		}
		Sent = FJson::Object({
			{"device", Play.Outbox.Device},
			{"rulesVersion", Plan.Source == ESource::Saved ? Plan.Rules["version"].Text() : FUtf8()},
			{"genomeCounts", FJson::Object(Counts)},
			{"otherGenomeCount", Settings.Species.empty() ? Min(Settings.PoolSize, FPopulation::LargestPool) : 0},
			{"brainIds", Plan.TrimRungs()},
			{"ticketHolders", Holders},
		});
		if (Brief.IsObject() || bIsSignIn)
		{
			Sent.Set("brief", Brief.Or(FJson::Object()));
		}
		bIsUrgent = true;
		SentAt = Now;
		Sent.Set("game", Settings.Game).Set("player", Player).Set("nowS", Host.Clock());
		Call = std::make_shared<std::optional<FResponse>>();
		const FJson SignIn = FJson::Object({{"game", Settings.Game}});
		FRequest Request;
		Request.Url = Settings.Url.substr(0, Settings.Url.find_last_not_of('/') + 1);
		Request.Url += bIsSignIn ? "/evenmatch.v1.AccessService/SignIn" : "/evenmatch.v1.SyncService/Sync";
		Request.Body = (bIsSignIn ? FJson(SignIn).Set("sync", Sent) : FJson(Sent).Set("events", Play.Outbox.Batch())).Write();
		if (bIsSignIn && Request.Body.size() > LargestSignInBytes)
		{
			Request.Body = SignIn.Write();
		}
		Request.TimeoutSeconds = Settings.TimeoutSeconds;
		Request.Headers["Content-Type"] = "application/json";
		if (const FUtf8& Bearer = bIsSignIn ? (PlayerKey.empty() ? Key : PlayerKey) : bIsAnonymous ? Token : Key; !Bearer.empty())
		{
			Request.Headers["Authorization"] = "Bearer " + VisibleAscii(Bearer);
		}
		const FOnResponse Done = [Made = Call](FResponse Response) { *Made = std::move(Response); };
		if (!StartsWith(Request.Url, "http://") && !StartsWith(Request.Url, "https://"))
		{
			return Done({0, "the url must start with http:// or https://", ""});
		}
		Host.Transport(Request, Done);
	}

	/** The answer, if one has just come, or else null. */
	FJson Tick(double NowSeconds)
	{
		if (IsFinite(NowSeconds))
		{
			Now += Clip(NowSeconds - LastTick.value_or(NowSeconds), 0, LongestTickSeconds);
			LastTick = NowSeconds;
		}
		if (!Call || (!Call->has_value() && Now < SentAt + Settings.TimeoutSeconds))
		{
			return {};
		}
		const FResponse TimedOut{0, "timed out after " + NumberText(Settings.TimeoutSeconds) + " s", ""};
		const FResponse Response = std::exchange(Call, nullptr)->value_or(TimedOut);
		const FJson Document = ParseJson(Response.Body);
		if (Response.Status == 200 && Document.Has(bIsSignIn ? "token" : "acknowledged"))
		{
			return Succeed(Document);
		}
		Fail(Response, Document);
		return {};
	}

	/** Returns the levels that it quotes for the brief that is waiting, if any. */
	FJson Take(FPlay& Play, const FJson& Answer, const FJson& Waiting)
	{
		Play.Outbox.Acknowledge(Answer["acknowledged"].Number());
		for (const auto& [Topic, Notice] : Answer["notices"].Fields())
		{
			Host.Log->Once(Topic, Notice.Text());
		}
		Plan.Follow(Answer);
		const auto Unfilled = [](const FPopulation& Each) { return std::pair(Each.Name, FJson()); };
		const FJson Edited = Answer["rules"].HasFields() ? FJson::Object(Mapped(Play.Populations, Unfilled)) : FJson();
		const FJson Pools = Edited | Sent["genomeCounts"] | Answer["pools"];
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
		bIsUrgent = !bIsCurrent || (Waiting.IsObject() && Waiting.Write() != Sent["brief"].Write());
		Play.Director.Follow(Answer, Sent["brief"]["content"].Text(), bIsCurrent);
		return bIsUrgent ? FJson() : Answer["levels"];
	}

private:
	static constexpr std::size_t MostTickets = 15;
	static constexpr double LeastGapSeconds = 1;
	static constexpr double LongestGapSeconds = 120;
	static constexpr double TicketUseSeconds = 1800;
	static constexpr double FirstPauseSeconds = 0.25;
	static constexpr double LongestPauseSeconds = 30;
	static constexpr double LongestRetryAfterSeconds = 600;
	static constexpr double OfflineAfterFailures = 2;
	static constexpr double LongestTickSeconds = 1;
	static constexpr double RenewAfter = 0.8;
	static constexpr std::size_t LargestSignInBytes = 4096;
	static constexpr const char* PublicKeyPrefix = "em_public_";

	FJson Succeed(const FJson& Answer)
	{
		FailureCount = 0;
		bNeedsKey = false;
		Host.Log->Forget("outage");
		if (!Key.empty() && !StartsWith(Key, PublicKeyPrefix) && !StartsWith(Key, "eyJ"))
		{
			Host.Log->Once("admin key", "the key is not a public key or a token. Never ship the admin key in a game.");
		}
		if (!bIsSignIn)
		{
			return Answer;
		}
		Player = Answer["player"].Text();
		PlayerKey = Answer["playerKey"].Text();
		Token = Answer["token"].Text();
		RenewAt = Host.Clock() + RenewAfter * Max(Answer["lifetimeS"].Number(), 60);
		return Answer["sync"];
	}

	void Fail(const FResponse& Response, const FJson& Error)
	{
		const FJson::FItems Details = Error["details"].Children();
		const FUtf8 Reason = Details.empty() ? FUtf8() : Details[0]["debug"]["reason"].Text();
		const int Status = Response.Status;
		const double PauseSeconds = Min(FirstPauseSeconds * std::exp2(Min(FailureCount, 10)), LongestPauseSeconds);
		FailureCount += 1;
		if (Reason == "PLAYER_KEY_UNKNOWN" && !PlayerKey.empty())
		{
			Player = PlayerKey = "";
			Tickets = {};
		}
		else if (Status == 401 && bIsAnonymous && !bIsSignIn)
		{
			RenewAt = 0;
		}
		else if (!Reason.empty() && (Status == 400 || Status == 401 || Status == 403 || Status == 404))
		{
			bNeedsKey = Status == 401 && !bIsAnonymous;
			FailureCount = Max(FailureCount, OfflineAfterFailures);
			HeldUntil = Now + LongestPauseSeconds * Jitter.Uniform(0.5, 1);
		}
		const FUtf8 Asked = VisibleAscii(Response.RetryAfter);
		if (!Asked.empty() && Asked.find_first_not_of("0123456789") == Asked.npos)
		{
			HeldUntil = Now + Min(std::atof(Asked.substr(0, 9).c_str()), LongestRetryAfterSeconds) * Jitter.Uniform(1, 1.25);
		}
		RetryAt = Max(Now + PauseSeconds * Jitter.Uniform(0.5, 1), HeldUntil);
		if (IsOffline())
		{
			Host.Log->Once("outage", Describe(Response, Reason, Error["message"].Text()) + " The game plays on without the service.");
		}
	}

	FUtf8 Describe(const FResponse& Response, const FUtf8& Reason, const FUtf8& Message) const
	{
		const FUtf8 Cause = Response.Body.empty() ? "" : " (" + Response.Body.substr(0, 200) + ")";
		return !Reason.empty() ? Reason + ": " + Message.substr(0, Message.find_last_not_of('.') + 1) + "."
			: Response.Status ? Settings.Url + " answered HTTP " + NumberText(Response.Status) + ", but not as Evenmatch does."
			: "no answer from " + Settings.Url + Cause
				+ ". Is the service running, and is that its HTTP port, usually 7611, rather than its gRPC port?";
	}

	const FHost& Host;
	FPlan& Plan;
	const FSettings& Settings = Host.Settings;
	FUtf8 Key;
	FUtf8 Token;
	std::shared_ptr<std::optional<FResponse>> Call;
	bool bIsSignIn = false;
	FJson Sent;
	double SentAt = 0;
	FJson Tickets;
	FJson::FItems Holders;
	std::optional<double> LastTick;
	double RenewAt = 0;
	double FailureCount = 0;
	double RetryAt = 0;
	double HeldUntil = 0;
	FChance Jitter;

public:
	const bool bIsAnonymous = Settings.Player.empty() || StartsWith(Key, PublicKeyPrefix);
	FUtf8 Player = bIsAnonymous ? FUtf8() : Settings.Player;
	FUtf8 PlayerKey;
	bool bNeedsKey = false;
	bool bIsUrgent = true;
	double Now = 0;
};
}
