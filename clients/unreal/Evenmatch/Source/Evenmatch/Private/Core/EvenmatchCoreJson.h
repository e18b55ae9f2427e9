// JSON that may hold anything. Whatever is missing or of the wrong type reads as empty.

#pragma once

#include "EvenmatchCoreText.h"

#include <memory>
#include <utility>

namespace Evenmatch
{
/** A value that is cheap to copy: copies share their contents until one is changed. */
class FJson
{
public:
	using FItems = std::vector<FJson>;
	using FFields = std::vector<std::pair<FUtf8, FJson>>;

	FJson() = default;
	FJson(bool bValue) : Kind(bValue ? EKind::Yes : EKind::No) {}
	/** Null unless it is finite. */
	FJson(double InValue) : Kind(IsFinite(InValue) ? EKind::Numeric : EKind::Nothing), Value(InValue) {}
	FJson(FUtf8 InText) : FJson(EKind::Textual) { Shared->Text = std::move(InText); }
	FJson(const char* InText) : FJson(FUtf8(InText)) {}
	FJson(FItems InItems) : FJson(EKind::Listed) { Shared->Items = std::move(InItems); }

	static FJson Object(FFields InFields = {})
	{
		FJson Made(EKind::Keyed);
		Made.Shared->Fields = std::move(InFields);
		return Made;
	}

	bool IsTrue() const { return Kind == EKind::Yes; }
	bool IsNumber() const { return Kind == EKind::Numeric; }
	bool IsText() const { return Kind == EKind::Textual; }
	bool IsObject() const { return Kind == EKind::Keyed; }
	bool HasFields() const { return !Fields().empty(); }
	bool Has(std::string_view Key) const { return (*this)[Key].Kind != EKind::Nothing; }

	double Number(double Default = 0) const { return IsNumber() ? Value : Default; }
	const FUtf8& Text() const { return Contents().Text; }
	const FFields& Fields() const { return Contents().Fields; }
	const FItems& Items() const { return Contents().Items; }
	FItems Children() const { return Filtered(Items(), &FJson::IsObject); }
	FItems Texts() const { return Filtered(Items(), &FJson::IsText); }
	FNumbers Numbers() const { return Mapped(Filtered(Items(), &FJson::IsNumber), &FJson::Value); }
	FJson Or(const FJson& Other) const { return HasFields() ? *this : Other; }
	/** An object's numbers. */
	FJson Table() const { return Object(Filtered(Fields(), [](const auto& Field) { return Field.second.IsNumber(); })); }

	/** The last of a repeated key wins. */
	const FJson& operator[](std::string_view Key) const
	{
		static const FJson Missing;
		const auto Found = std::find_if(Fields().rbegin(), Fields().rend(), [Key](const auto& Field) { return Field.first == Key; });
		return Found == Fields().rend() ? Missing : Found->second;
	}

	/** Makes this an object, if it is not one. */
	FFields& EditFields()
	{
		if (!IsObject() || Shared.use_count() > 1)
		{
			*this = Object(Fields());
		}
		return Shared->Fields;
	}

	FJson& Set(std::string_view Key, FJson Item)
	{
		FFields& Own = EditFields();
		const auto Found = std::find_if(Own.rbegin(), Own.rend(), [Key](const auto& Field) { return Field.first == Key; });
		(Found == Own.rend() ? Own.emplace_back(Key, FJson()) : *Found).second = std::move(Item);
		return *this;
	}

	/** An object with the fields of both. Other's win. */
	FJson operator|(const FJson& Other) const
	{
		FJson Merged = Object(Fields());
		for (const auto& [Key, Item] : Other.Fields())
		{
			Merged.Set(Key, Item);
		}
		return Merged;
	}

	/** Has its JSON as Text, so that it is not written anew for each save. Only the fields in Readable can be read. */
	FJson Written(const FFields& Readable = {}) const
	{
		FJson Made(EKind::Verbatim);
		WriteTo(Made.Shared->Text);
		Made.Shared->Fields = Readable;
		return Made;
	}

	FUtf8 Write() const { return Written().Text(); }

	void WriteTo(FUtf8& Out) const
	{
		switch (Kind)
		{
		case EKind::Nothing: Out += "null"; return;
		case EKind::No: Out += "false"; return;
		case EKind::Yes: Out += "true"; return;
		case EKind::Numeric: Out += NumberText(Value); return;
		case EKind::Textual: Out += Quote(Text()); return;
		case EKind::Verbatim: Out += Text(); return;
		case EKind::Listed:
		case EKind::Keyed: break;
		}
		Out += IsObject() ? '{' : '[';
		const char* Separator = "";
		for (const auto& [Key, Item] : Fields())
		{
			Out.append(std::exchange(Separator, ",")).append(Quote(Key)).push_back(':');
			Item.WriteTo(Out);
		}
		for (const FJson& Item : Items())
		{
			Item.WriteTo(Out.append(std::exchange(Separator, ",")));
		}
		Out += IsObject() ? '}' : ']';
	}

private:
	enum class EKind { Nothing, No, Yes, Numeric, Textual, Listed, Keyed, Verbatim };

	struct FContents
	{
		FUtf8 Text;
		FItems Items;
		FFields Fields;
	};

	explicit FJson(EKind InKind) : Kind(InKind), Shared(std::make_shared<FContents>()) {}

	const FContents& Contents() const
	{
		static const FContents Empty{};
		return Shared ? *Shared : Empty;
	}

	EKind Kind = EKind::Nothing;
	double Value = 0;
	std::shared_ptr<FContents> Shared;
};

inline bool Lists(const FJson::FItems& Texts, const FUtf8& Text)
{
	return AnyOf(Texts, [&](const FJson& Item) { return Item.Text() == Text; });
}

/** An object, from a list of things that each have a name and this key. */
inline FJson ByName(const FJson& List, const char* Key)
{
	return FJson::Object(Mapped(List.Children(), [Key](const FJson& Item) { return std::pair(Item["name"].Text(), Item[Key]); }));
}

/** The first item of an array that has this name, or null. */
inline FJson Named(const FJson& List, const FUtf8& Name)
{
	const auto Found = FirstOf(List.Items(), [&](const FJson& Item) { return Item["name"].Text() == Name; });
	return Found == List.Items().end() ? FJson() : *Found;
}
}
