; Fetch the flag and bring it home alive. Health is one of the levels h1, h2, ...
(define (domain detours-strips)
  (:requirements :strips :typing $cost_requirement)
  (:types node edge medkit leg level change)

  (:constants out back - leg)

  (:predicates
    (at ?node - node ?leg - leg)             ; on the leg `back`, the bot has the flag
    (health ?level - level)
    (pending ?change - change)               ; health has yet to change by this much
    (settled)                                ; nothing is pending
    (ready ?medkit - medkit ?leg - leg)      ; it is on top of its pile
    (flag-at ?node - node)
    (link ?edge - edge ?from ?to - node)
    (harmless ?edge - edge)
    (damage ?edge - edge ?change - change)
    (heal ?medkit - medkit ?change - change)
    ; Equal medkits at one node form a pile, which spares a planner the choice among them.
    (lies ?medkit ?beneath - medkit ?node - node)
    ; Arithmetic as a table. No row goes below 1, and gains stop at the maximum.
    (result ?old - level ?change - change ?new - level))

  $cost_functions

  (:action move
    :parameters (?edge - edge ?from ?to - node ?leg - leg ?change - change)
    :precondition (and (settled) (at ?from ?leg) (link ?edge ?from ?to) (damage ?edge ?change))
    :effect (and (not (at ?from ?leg)) (at ?to ?leg)
                 (not (settled)) (pending ?change)
                 $cost_effect))

  ; A move without damage.
  (:action walk
    :parameters (?edge - edge ?from ?to - node ?leg - leg)
    :precondition (and (settled) (at ?from ?leg) (link ?edge ?from ?to) (harmless ?edge))
    :effect (and (not (at ?from ?leg)) (at ?to ?leg)
                 $cost_effect))

  (:action take
    :parameters (?medkit ?beneath - medkit ?node - node ?leg - leg ?change - change)
    :precondition (and (settled) (at ?node ?leg) (ready ?medkit ?leg)
                       (lies ?medkit ?beneath ?node) (heal ?medkit ?change))
    :effect (and (not (ready ?medkit ?leg)) (ready ?beneath ?leg)
                 (not (settled)) (pending ?change)))

  ; The second half of every move and take, and impossible after a deadly move. As an action of
  ; its own it spares a planner from grounding each edge with each pair of levels.
  (:action settle
    :parameters (?old - level ?change - change ?new - level)
    :precondition (and (pending ?change) (health ?old) (result ?old ?change ?new))
    :effect (and (not (health ?old)) (health ?new)
                 (not (pending ?change)) (settled)))

  ; Grabbing the flag starts the way back. Each leg has its own piles, so all are whole again.
  (:action grab
    :parameters (?node - node)
    :precondition (and (settled) (at ?node out) (flag-at ?node))
    :effect (and (not (at ?node out)) (at ?node back))))
