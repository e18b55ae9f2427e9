// Makes the Sync call: who the player is, what each failure means, and when to try again.

#pragma once

#include "EvenmatchCoreHost.h"
#include "EvenmatchCoreJsonParser.h"

namespace Evenmatch
{
class FLink
{
public:
	explicit FLink(const FHost& InHost) : Host(InHost), Key(VisibleAscii(InHost.Settings.Key))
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

	void SetKey(const FUtf8& NewKey)
	{
		Key = VisibleAscii(NewKey);
		bNeedsKey = false;
		Call = bIsAnonymous ? Call : nullptr;
		HeldUntil = RetryAt = 0;
	}

	void Hurry()
	{
		RetryAt = HeldUntil;
		Call = Player.empty() || IsOffline() ? Call : nullptr;
	}

	void Send(FJson Sync, const FJson& Events, bool bMustSignIn)
	{
		Call = std::make_shared<std::optional<FResponse>>();
		bIsSignIn = bMustSignIn;
		Deadline = Now + Settings.TimeoutSeconds;
		Sync.Set("game", Settings.Game).Set("player", Player).Set("nowS", Host.Clock());
		const FJson SignIn = FJson::Object({{"game", Settings.Game}});
		FRequest Request;
		Request.Url = Settings.Url.substr(0, Settings.Url.find_last_not_of('/') + 1);
		Request.Url += bIsSignIn ? "/evenmatch.v1.AccessService/SignIn" : "/evenmatch.v1.SyncService/Sync";
		Request.Body = (bIsSignIn ? FJson(SignIn).Set("sync", Sync) : Sync.Set("events", Events)).Write();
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
		const FOnResponse Done = [Sent = Call](FResponse Response) { *Sent = std::move(Response); };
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
		if (!Call || (!Call->has_value() && Now < Deadline))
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

private:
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
	const FSettings& Settings = Host.Settings;
	FUtf8 Key;
	FUtf8 Token;
	std::shared_ptr<std::optional<FResponse>> Call;
	bool bIsSignIn = false;
	double Deadline = 0;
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
	double Now = 0;
};
}
