// Real HTTP requests, several at once, which make progress only when pumped.

#pragma once

#include "Core/EvenmatchCoreHost.h"

#include <curl/curl.h>
#include <list>

class FCurl
{
public:
	~FCurl()
	{
		Transfers.clear();
		curl_multi_cleanup(Multi);
	}

	std::size_t PendingCount() const { return Transfers.size(); }

	void Send(const Evenmatch::FRequest& Request, Evenmatch::FOnResponse Done)
	{
		FTransfer& Transfer = Transfers.emplace_back(Multi, std::move(Done));
		for (const auto& [Name, Value] : Request.Headers)
		{
			Transfer.Headers = curl_slist_append(Transfer.Headers, (Name + ": " + Value).c_str());
		}
		curl_easy_setopt(Transfer.Easy, CURLOPT_URL, Request.Url.c_str());
		curl_easy_setopt(Transfer.Easy, CURLOPT_PROXY, "");
		curl_easy_setopt(Transfer.Easy, CURLOPT_HTTPHEADER, Transfer.Headers);
		curl_easy_setopt(Transfer.Easy, CURLOPT_COPYPOSTFIELDS, Request.Body.c_str());
		curl_easy_setopt(Transfer.Easy, CURLOPT_TIMEOUT_MS, static_cast<long>(1000 * Request.TimeoutSeconds));
		curl_easy_setopt(Transfer.Easy, CURLOPT_WRITEFUNCTION, &Receive);
		curl_easy_setopt(Transfer.Easy, CURLOPT_WRITEDATA, &Transfer.Body);
		curl_multi_add_handle(Multi, Transfer.Easy);
	}

	/** Waits for progress, or for the socket, if any, to be readable, and says whether it is. */
	bool Pump(int Socket = -1)
	{
		curl_waitfd Extra{Socket, CURL_WAIT_POLLIN, 0};
		curl_multi_poll(Multi, &Extra, Socket < 0 ? 0 : 1, 10, nullptr);
		int Count = 0;
		curl_multi_perform(Multi, &Count);
		while (const CURLMsg* Message = curl_multi_info_read(Multi, &Count))
		{
			CURL* const Easy = Message->easy_handle;
			const CURLcode Code = Message->data.result;
			Transfers.remove_if([&](FTransfer& Each) { return Each.Easy == Easy && (Each.Finish(Code), true); });
		}
		return Extra.revents != 0;
	}

private:
	struct FTransfer
	{
		FTransfer(CURLM* InOwner, Evenmatch::FOnResponse InDone) : Owner(InOwner), Done(std::move(InDone)) {}

		~FTransfer()
		{
			curl_multi_remove_handle(Owner, Easy);
			curl_easy_cleanup(Easy);
			curl_slist_free_all(Headers);
		}

		void Finish(CURLcode Code)
		{
			if (Code != CURLE_OK)
			{
				return Done({0, curl_easy_strerror(Code), ""});
			}
			long Status = 0;
			curl_header* RetryAfter = nullptr;
			curl_easy_getinfo(Easy, CURLINFO_RESPONSE_CODE, &Status);
			curl_easy_header(Easy, "Retry-After", 0, CURLH_HEADER, -1, &RetryAfter);
			Done({static_cast<int>(Status), Body, RetryAfter ? RetryAfter->value : ""});
		}

		CURLM* Owner;
		Evenmatch::FOnResponse Done;
		CURL* Easy = curl_easy_init();
		curl_slist* Headers = nullptr;
		Evenmatch::FUtf8 Body;
	};

	static std::size_t Receive(char* Data, std::size_t, std::size_t Size, void* Body)
	{
		static_cast<Evenmatch::FUtf8*>(Body)->append(Data, Size);
		return Size;
	}

	CURLM* Multi = curl_multi_init();
	std::list<FTransfer> Transfers;
};
